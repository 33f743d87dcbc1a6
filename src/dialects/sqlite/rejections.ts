import type { DriverError, Rejections, Violation } from '../rejections';

const KINDS = new Map<string | undefined, Violation['kind']>([
  ['CHECK', 'check'],
  ['UNIQUE', 'unique'],
  ['NOT NULL', 'notNull'],
  ['FOREIGN KEY', 'foreignKey'],
]);

/** Only better-sqlite3 has a code for each kind, and sql.js has none. SQLite's own messages are never translated. */
const CONSTRAINT = /^(?:\w+: )?([A-Z ]+) constraint failed(?:: ([^]*))?$/;

function violationOf({ code, message }: DriverError): Violation | undefined {
  const [, words, subject] = CONSTRAINT.exec(message) ?? [];
  const kind = KINDS.get(words);
  if (kind === 'check' || kind === 'foreignKey') return { kind, rule: subject };
  if (kind) {
    const index = /^index '(.*)'$/s.exec(subject ?? '')?.[1]?.replaceAll("''", "'");
    const columns = subject?.split(', ').map((name) => name.slice(name.indexOf('.') + 1));
    return index === undefined ? { kind, columns, table: subject?.split('.')[0] } : { kind, rule: index };
  }
  // A trigger's RAISE has the application's own words, and a function in a rule gives the generic error.
  if (code?.startsWith('SQLITE_CONSTRAINT')) return { kind: 'trigger' };
  return code === undefined || code === 'SQLITE_ERROR' ? { kind: 'value' } : undefined;
}

export const rejections: Rejections = { violationOf };
