import type { DriverError, Rejections, Violation } from '../rejections';

/** By error number. */
const KINDS = new Map<number | undefined, Violation['kind']>([
  [1048, 'notNull'], // ER_BAD_NULL_ERROR
  [1364, 'notNull'], // ER_NO_DEFAULT_FOR_FIELD
  [1062, 'unique'], // ER_DUP_ENTRY
  [1586, 'unique'], // ER_DUP_ENTRY_WITH_KEY_NAME
  [1452, 'foreignKey'], // ER_NO_REFERENCED_ROW_2
  [1526, 'partition'], // ER_NO_PARTITION_FOR_GIVEN_VALUE
  [1643, 'trigger'], // ER_SIGNAL_NOT_FOUND
  [1644, 'trigger'], // ER_SIGNAL_EXCEPTION
  [3819, 'check'], // MySQL's ER_CHECK_CONSTRAINT_VIOLATED
  [4025, 'check'], // MariaDB's ER_CONSTRAINT_FAILED
  [1264, 'value'], // ER_WARN_DATA_OUT_OF_RANGE
  [1265, 'value'], // WARN_DATA_TRUNCATED
  [1366, 'value'], // ER_TRUNCATED_WRONG_VALUE_FOR_FIELD
  [1406, 'value'], // ER_DATA_TOO_LONG
  [1411, 'value'], // ER_WRONG_VALUE_FOR_TYPE
  [4036, 'value'], // MariaDB's ER_JSON_NOT_JSON_CHR
  [4037, 'value'], // MariaDB's ER_JSON_EOS
  [4038, 'value'], // MariaDB's ER_JSON_SYNTAX
]);

/** The protocol has no field for a name, so it is taken from the quotes in the message, whatever its language. */
function violationOf({ errno, sqlState = '', message }: DriverError): Violation | undefined {
  // Class 22 is for bad data, and class 45 for an application's own SIGNAL.
  const kind =
    KINDS.get(errno) ??
    (sqlState.startsWith('45') ? 'trigger' : sqlState.startsWith('22') ? 'value' : undefined);
  const [first] = Array.from(message.matchAll(/(['`])(.+?)\1/g), ([, , name = '']) => name);
  const last = /['`]([^'`]+)['`][^'`]*$/.exec(message)?.[1];
  switch (kind) {
    case 'check':
      return { kind, rule: first };
    case 'unique':
      return { kind, rule: last };
    case 'foreignKey':
      return { kind, columns: /FOREIGN KEY \(`(.+?)`\)/.exec(message)?.[1]?.split('`, `') };
    case 'notNull':
    case 'value':
      return { kind, columns: last === undefined ? undefined : [last] };
    default:
      return kind && { kind };
  }
}

export const rejections: Rejections = { violationOf };
