import { explain, type ExplainOptions } from '../../src/explain/explain';
import type { Model } from '../../src/model/case';
import type { Plan } from '../../src/model/plan';
import { findCase } from '../../src/project/choose';

/** The explanation as it is printed, with no folders in its places. */
export async function explained(
  name: string,
  plan: Partial<Plan>,
  model: Model,
  options?: Partial<ExplainOptions>,
) {
  const whole = { groups: [], unsolved: [], lowerBound: 0, perCaseRows: 0, cutShort: false, ...plan };
  const lines = [];
  for await (const some of explain(findCase(name, model), whole, model, { command: 'COMMAND', ...options }))
    lines.push(...some);
  return lines.join('\n').replace(/\S*1\.json/g, '1.json');
}

export const search = (sql: string, count = '>= 1') => ({ search: `SELECT * FROM ${sql}`, count });
