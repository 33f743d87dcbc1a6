import type { Model } from './case';
import type { Field, Plain } from './domain';
import { fromPlain, isRelativeTime, toPlain } from './plain';
import type { Group } from './plan';

function resolve(
  values: Readonly<Record<string, Plain>>,
  fields: Iterable<Field>,
  now: bigint,
  today: bigint,
): Readonly<Record<string, Plain>> {
  let resolved = values;
  for (const { name, domain } of fields) {
    const plain = values[name] ?? null;
    if (!isRelativeTime(plain, domain)) continue;
    resolved = {
      ...resolved,
      [name]: toPlain(fromPlain(plain, domain, domain.kind === 'date' ? today : now) ?? null, domain),
    };
  }
  return resolved;
}

/**
 * The group with every relative time in its rows and inputs read against `now`, in milliseconds. Dates are read
 * against `today`, for a calendar that is ahead of UTC's or behind it.
 */
export function atTime(group: Group, model: Model, now: bigint, today = now): Group {
  const inputs = new Map(model.cases.map((each) => [each.name, each.inputs]));
  const tables = Object.entries(group.rows).map(([name, rows]) => {
    const columns = [...(model.schema.get(name)?.columns.values() ?? [])];
    return [name, rows.map((row) => resolve(row, columns, now, today))] as const;
  });
  return {
    id: group.id,
    rows: Object.fromEntries(tables),
    cases: group.cases.map((each) => ({
      ...each,
      inputs: resolve(each.inputs, inputs.get(each.name) ?? [], now, today),
    })),
  };
}
