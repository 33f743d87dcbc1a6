import { Members } from '../minizinc/domains/classes';
import type { ProblemContext } from '../minizinc/state-problem';
import { expressionsOf, type Case, type Step } from '../model/case';
import { demandsOf } from '../model/demands';
import { DAY, isTime, type Field, type Plain, type Value } from '../model/domain';
import { nodes, type Expr } from '../model/expression';
import { memo } from '../model/memo';
import { clockOf, relativeTime, toPlain } from '../model/plain';
import { timeOf } from '../model/reading';
import { tableOf } from '../model/schema';
import { isStamped } from '../model/life-cycle';

/** The times that a field is compared with, directly or through other fields. */
interface ComparedTimes {
  readonly moving: readonly bigint[];
  readonly fixed: readonly bigint[];
}

/** A stamp that is nearer to this age than to the present was moved there for the sake of a fixed date. */
const OLDEST_STAMP = 60n * DAY;

function readsClock(expr: Expr): boolean {
  return nodes(expr).some(({ kind }) => kind === 'now');
}

const readsTime = memo((step: Step): boolean =>
  expressionsOf(step).some((expr) => nodes(expr).some((node) => 'type' in node && isTime(node.type))),
);

function distance(value: bigint, marks: readonly bigint[]): number {
  return Math.min(...marks.map((mark) => Math.abs(Number(value - mark))));
}

/** The columns and inputs that the conditions of some cases tie to the clock. */
export class ClockBound {
  readonly fields = new Map<Field, ComparedTimes>();
  /** The columns that the filler stamps. */
  private readonly stamped: ReadonlySet<Field>;

  constructor(
    cases: readonly Case[],
    tables: readonly string[],
    private readonly context: ProblemContext,
  ) {
    const { schema, setting } = context;
    const parts = cases.map(({ inputs, steps }) => ({
      inputs,
      steps: steps.flatMap((step) => demandsOf(step, setting.dialect)).filter(readsTime),
    }));
    this.stamped = new Set(
      tables.flatMap((name) =>
        [...tableOf(schema, name).columns.values()].filter(
          (column) => isStamped(column) && !context.solvedColumns(name).has(column.name),
        ),
      ),
    );
    const checks = tables.flatMap((name) => tableOf(schema, name).checks.map(({ condition }) => condition));
    if (![...parts.flatMap(({ steps }) => steps.flatMap(expressionsOf)), ...checks].some(readsClock)) return;
    const open = new Map(tables.map((name) => [name, { slots: 1 }]));
    for (const { members, atoms } of new Members(
      context,
      { base: new Map(), open, domains: 'reduced' },
      parts,
    ).classes()) {
      const leaves = atoms.flatMap((atom) => nodes(atom));
      const moving = leaves.flatMap((node) =>
        node.kind === 'now' ? [timeOf(node, { ...setting, mode: 'strict' })] : [],
      );
      const fixed = leaves.flatMap((node) =>
        node.kind === 'constant' && node.type.kind !== 'number' && typeof node.value === 'bigint'
          ? [node.value]
          : [],
      );
      if (moving.length > 0) for (const { field } of members) this.fields.set(field, { moving, fixed });
    }
  }

  /** A time in the recent past, for a field that is compared with the clock alone. Unlike a date, it is stored the same on any day. */
  suggest(field: Field, index: number): Value | undefined {
    if (!('step' in field.domain) || this.fields.get(field)?.fixed.length !== 0) return undefined;
    return clockOf(field.domain, this.context.setting.now) - BigInt(index + 3) * DAY;
  }

  /** A time is stored relative to the clock, unless it is nearer to a fixed date in the conditions. */
  plain(field: Field, value: Value): Plain {
    const { domain } = field;
    const { now } = this.context.setting;
    const stamps = { moving: [now], fixed: [now - OLDEST_STAMP, now + OLDEST_STAMP] };
    const marks = this.fields.get(field) ?? (this.stamped.has(field) ? stamps : undefined);
    if (
      !marks ||
      typeof value !== 'bigint' ||
      !isTime(domain) ||
      distance(value, marks.fixed) < distance(value, marks.moving)
    )
      return toPlain(value, domain);
    return relativeTime(value - clockOf(domain, now));
  }
}
