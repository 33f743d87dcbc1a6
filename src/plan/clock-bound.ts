import { Members } from '../minizinc/domains/classes';
import type { ProblemContext } from '../minizinc/state-problem';
import { expressionsOf, type Case } from '../model/case';
import { demandsOf } from '../model/demands';
import type { Field, Plain, Value } from '../model/domain';
import { nodes, type Expr } from '../model/expression';
import { clockOf, relativeTime, toPlain } from '../model/plain';
import { timeOf } from '../model/reading';
import { tableOf } from '../model/schema';
import type { State } from '../model/state';

/** The times that a field is compared with, directly or through other fields. */
interface ComparedTimes {
  readonly moving: readonly bigint[];
  readonly fixed: readonly bigint[];
}

function readsClock(expr: Expr): boolean {
  return nodes(expr).some(({ kind }) => kind === 'now');
}

function distance(value: bigint, marks: readonly bigint[]): number {
  return Math.min(...marks.map((mark) => Math.abs(Number(value - mark))));
}

/** The columns and inputs of one group that its conditions tie to the clock. */
export class ClockBound {
  readonly fields = new Map<Field, ComparedTimes>();

  constructor(
    cases: readonly Case[],
    state: State,
    private readonly context: ProblemContext,
  ) {
    const { schema, setting } = context;
    const parts = cases.map(({ inputs, steps }) => ({
      inputs,
      steps: steps.flatMap((step) => demandsOf(step, setting.dialect)),
    }));
    const checks = [...state.keys()].flatMap((name) =>
      tableOf(schema, name).checks.map(({ condition }) => condition),
    );
    if (![...parts.flatMap(({ steps }) => steps.flatMap(expressionsOf)), ...checks].some(readsClock)) return;
    const open = new Map([...state.keys()].map((name) => [name, { slots: 1 }]));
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

  /** A time is stored relative to the clock, unless it is nearer to a fixed date in the conditions. */
  plain(field: Field, value: Value): Plain {
    const { domain } = field;
    const marks = this.fields.get(field);
    const isTime = typeof value === 'bigint' && (domain.kind === 'date' || domain.kind === 'timestamp');
    if (!marks || !isTime || distance(value, marks.fixed) < distance(value, marks.moving))
      return toPlain(value, domain);
    return relativeTime(value - clockOf(domain, this.context.setting.now));
  }
}
