import type { QueryRunner } from 'typeorm';
import { analyze } from '../analyze/analyze';
import { withAssumptions } from '../model/assumptions';
import type { Step } from '../model/case';
import { nodes, type Expr } from '../model/expression';
import { entry, memo } from '../model/memo';
import { columnOf, tableOf } from '../model/schema';
import type { Suite } from '../read/suite';
import { dialectOf, syntaxOf } from '../dialects';
import { select } from '../dialects/syntax';

/**
 * A column without a zone holds what some clock showed, and three clocks may differ: the driver's, by which
 * the application's Dates travel; the session's, which NOW() reads; and UTC, in which a model file writes its
 * times. A column is written by the clock that the cases compare it with.
 */
type ColumnClock = 'session' | 'utc';

/** Minutes ahead of UTC; undefined stands for the driver's clock. */
export type Offset = number | undefined;

export interface Zones {
  readonly session: number;
  /** A case asks the database what day it is. */
  readonly usesSessionDay: boolean;
  offsetOf(table: string, column: string): Offset;
}

interface ClockUsage {
  readonly clocks: ReadonlyMap<string, ColumnClock>;
  readonly usesSessionDay: boolean;
}

export const MINUTE = 60_000;

function keyOf(table: string, column: string): string {
  return JSON.stringify([table, column]);
}

const clockUsageOf = memo(({ model, probes }: Suite): ClockUsage => {
  const links = new Map<string, Set<string>>();
  let usesSessionDay = false;
  const note = (subject: Step | Expr, literals: boolean): void => {
    for (const { atom, fields } of analyze(subject).comparisons) {
      const columns = fields.flatMap((field) =>
        field.kind === 'column' &&
        columnOf(tableOf(model.schema, field.table), field.column).domain.kind === 'timestamp'
          ? [keyOf(field.table, field.column)]
          : [],
      );
      const clocks = nodes(atom).flatMap((node): ColumnClock[] => {
        if (node.kind !== 'now' || !node.zone)
          return literals && node.kind === 'constant' && node.type.kind === 'timestamp' ? ['utc'] : [];
        usesSessionDay ||= node.zone === 'session' && node.type.kind === 'date';
        return [node.zone];
      });
      for (const part of [...columns, ...clocks]) {
        const linked = entry(links, part, () => new Set());
        for (const column of columns) linked.add(column);
      }
    }
  };
  for (const table of model.schema.values())
    for (const { condition } of withAssumptions(table).checks) note(condition, false);
  for (const step of model.cases.flatMap(({ steps }) => steps))
    note(step, step.kind === 'search' && !probes.has(step));

  // Columns that are compared with each other must share a clock. The session's comes last, and wins.
  const clocks = new Map<string, ColumnClock>();
  for (const clock of ['utc', 'session'] as const) {
    const reached = new Set(links.get(clock));
    for (const key of reached) for (const next of links.get(key) ?? []) reached.add(next);
    for (const key of reached) clocks.set(key, clock);
  }
  return { clocks, usesSessionDay };
});

export async function readZones(runner: QueryRunner, suite: Suite): Promise<Zones> {
  const { clocks, usesSessionDay } = clockUsageOf(suite);
  const [row] = await select<{ minutes: unknown }>(
    runner,
    `SELECT ${syntaxOf(runner).zoneOffset} AS minutes`,
  );
  const offsets = { session: Number(row?.minutes), utc: 0 };
  return {
    session: offsets.session,
    usesSessionDay,
    offsetOf(table, column) {
      const clock = clocks.get(keyOf(table, column));
      return clock && offsets[clock];
    },
  };
}

/** What the process's clock shows at a moment. `getTimezoneOffset` drops the odd seconds of old zones. */
function localClock(time: number): number {
  const [date, shown] = [new Date(time), new Date(0)];
  shown.setUTCFullYear(date.getFullYear(), date.getMonth(), date.getDate());
  return shown.setUTCHours(date.getHours(), date.getMinutes(), date.getSeconds(), date.getMilliseconds());
}

export function hasZone(type: string): boolean {
  return type.startsWith('timestamp with time zone');
}

/** How many milliseconds ahead of UTC a moment is when SQL takes it apart, in a column of this type. */
export function leadOf(
  runner: QueryRunner,
  type: string,
  offset: Offset,
  { session }: Zones,
): (time: number) => number {
  const minutes = hasZone(type)
    ? session
    : (offset ?? dialectOf(runner).clock.driverOffset(runner.connection.options));
  return (time) => (minutes === undefined ? localClock(time) - time : minutes * MINUTE);
}

/** Writes moments as text for a column of this type. */
export function timestampWriter(runner: QueryRunner, type: string, offset: Offset): (time: number) => string {
  if (hasZone(type)) return (time) => new Date(time).toISOString();
  const minutes = offset ?? dialectOf(runner).clock.driverOffset(runner.connection.options);
  return (time) => {
    const shown = minutes === undefined ? localClock(time) : time + minutes * MINUTE;
    return new Date(shown).toISOString().slice(0, -1).replace('T', ' ');
  };
}
