import type { Group } from '../model/plan';
import type { Suite } from '../read/suite';
import { dialectOf } from '../dialects';
import { resolveGroup } from './clock';
import { rolledBack } from './transaction';
import { stateStatements } from './write';

const PREAMBLES = { postgres: ["SET client_encoding = 'UTF8'"], mysql: ['SET NAMES utf8mb4'], sqlite: [] };

/** One transaction that puts the group's state into empty tables, and the group with its times resolved. */
export function exportSql(suite: Suite, group: Group): Promise<{ sql: string; group: Group }> {
  return rolledBack(suite.dataSource, async (runner) => {
    const resolved = await resolveGroup(runner, suite, group);
    const statements = await stateStatements(runner, suite, resolved.rows);
    const script = [...PREAMBLES[dialectOf(runner).name], 'BEGIN', ...statements, 'COMMIT'];
    return { sql: script.map((statement) => `${statement};`).join('\n'), group: resolved };
  });
}
