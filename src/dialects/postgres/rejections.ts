import type { DriverError, Rejections, Violation } from '../rejections';

/** By SQLSTATE. */
const CONSTRAINTS = new Map<string, Violation['kind']>([
  ['23502', 'notNull'],
  ['23503', 'foreignKey'],
  ['23505', 'unique'],
  ['23514', 'check'],
  ['23P01', 'exclusion'],
]);

/** The classes for connections, transactions, privileges and syntax, resources, locks, and the server's own faults. */
const NOT_ABOUT_VALUES = /^(08|25|40|42|53|54|55|57|58|XX)/;

function violationOf({ code = '', where, table, column, constraint }: DriverError): Violation | undefined {
  const kind = CONSTRAINTS.get(code);
  // A row that no partition takes is reported as a failed check that has no name.
  if (kind === 'check' && table !== undefined && constraint === undefined)
    return { kind: 'partition', table };
  if (kind && (constraint ?? table) !== undefined)
    return { kind, rule: constraint, table, columns: column === undefined ? undefined : [column] };
  if (code === '' || NOT_ABOUT_VALUES.test(code)) return undefined;
  // The context lists the functions that were running, outermost last. A trigger's function has no arguments.
  const rule = [...(where ?? '').matchAll(/"?([^\s".]+)"?\(\)/g)].at(-1)?.[1];
  return rule === undefined ? { kind: 'value' } : { kind: 'trigger', rule };
}

export const rejections: Rejections = {
  violationOf,
  makeImmediate: (constraints) => `SET CONSTRAINTS ${constraints.join(', ') || 'ALL'} IMMEDIATE`,
};
