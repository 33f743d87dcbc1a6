import { isDeterministic } from '../model/collation';
import type { Field, Value } from '../model/domain';
import type { Result } from '../model/evaluate/expression';
import { children, nodes } from '../model/expression';
import type { Compare, Expr, Like } from '../model/expression';
import { entry, memo, memoByValue } from '../model/memo';
import { modesFor } from '../model/mode';
import { isAmbiguous, mayRound, undecided, type Reading, type Setting } from '../model/reading';
import { isClosed } from '../model/references';
import { aboutUnknown, breakpointsOf, functionOf, hasBreakpoints, piecesOf } from './breakpoints';
import { examplesOf } from './examples';
import { expressionKey } from './key';
import { stepOf, ValueSet, type NonNull } from './value-set';

/** What is wanted of a condition. In SQL's logic "not true" differs from "false", as it includes NULL. */
export interface Outcome {
  readonly value: boolean;
  readonly negated: boolean;
}

export const IS_TRUE: Outcome = { value: true, negated: false };
export const NOT_TRUE: Outcome = { value: true, negated: true };
export const NOT_FALSE: Outcome = { value: false, negated: true };

export function isOutcome(result: Result, { value, negated }: Outcome): boolean {
  return (result === (value ? 1n : 0n)) !== negated;
}

/** Cutting a range at each atom takes time that grows with the square of their number. */
const MOST_ATOMS = 1000;

type Atom = Compare | Like;

export function readingsOf(setting: Setting, condition: Expr): Reading[] {
  return modesFor(isAmbiguous(condition)).map((mode) => ({ ...setting, mode }));
}

function atomsOf(condition: Expr): Atom[] {
  return nodes(condition)
    .filter((node) => node.kind === 'compare' || node.kind === 'like')
    .filter((atom) => !isClosed(atom));
}

/** What the atoms compare the unknown, or a function of it, with. */
function boundsIn(atoms: readonly Atom[], reading: Reading): Result[] {
  return atoms
    .flatMap((atom) => children(atom).filter(isClosed))
    .map((side) => functionOf(side, reading)(null));
}

/** The set's values for which a condition on the input `UNKNOWN` has the outcome, under all the readings. */
export function truthSet(
  set: ValueSet,
  condition: Expr,
  outcome: Outcome,
  readings: readonly Reading[],
): ValueSet {
  const { domain, listed, intervals, span: range } = set;
  const functions = readings.map((reading) => functionOf(condition, reading));
  const accepts = (value: Value): boolean => functions.every((at) => isOutcome(at(value), outcome));
  const hasNull = set.hasNull && accepts(null);
  if (listed) return ValueSet.from(domain, hasNull, { listed: listed.filter(accepts) });

  const atoms = atomsOf(condition);
  const isExact = atoms.length <= MOST_ATOMS && hasBreakpoints(condition, !intervals);
  const bounds = (): Result[] => readings.flatMap((reading) => boundsIn(atoms, reading));
  if (isExact && range) {
    const step = stepOf(domain);
    const breakpoints = atoms
      .filter((atom) => atom.kind === 'compare')
      .flatMap((atom) => readings.flatMap((reading) => breakpointsOf(atom, range, step, reading)));
    return set.intersect(
      ValueSet.from(domain, hasNull, { intervals: piecesOf(range, breakpoints, step, accepts) }),
    );
  }
  if (isExact) {
    const named = [...new Set(bounds().filter((bound) => typeof bound === 'string'))];
    // It is longer than each of the named texts, and so stands for all the others.
    if (!accepts(`${named.join('')}.`))
      return set.intersect(ValueSet.from(domain, hasNull, { listed: named.filter(accepts) }));
    if (named.every(accepts)) return hasNull ? set : set.withoutNull();
  }
  const examples = (seed: NonNull): NonNull[] =>
    readings.slice(0, 1).flatMap((reading) => examplesOf(condition, domain, seed, reading));
  // Each row and each repair tries the same few seeds on a set.
  const test = { accepts: memoByValue(accepts), examples: memoByValue(examples) };
  return set.intersect(ValueSet.from(domain, hasNull, { intervals, tests: [test] }));
}

/**
 * Whether the database is sure to agree with the evaluator on a condition, for every value that the field can hold
 * there. It may not on a float, which has values between our steps, on rounded arithmetic, or on a collation.
 */
function isCertain(condition: Expr, { domain, oneOf }: Field): boolean {
  const all = nodes(condition);
  const atoms = all.filter((node) => node.kind === 'compare' || node.kind === 'like');
  const isDoubtful = (node: Expr): boolean =>
    mayRound(node) || (node.kind === 'like' && node.letterCase === 'either');
  if (all.some(isDoubtful) || undecided(atoms, oneOf ?? []).length > 0) return false;
  if (oneOf || domain.kind === 'boolean') return true;
  return hasBreakpoints(condition, !('min' in domain)) && (atoms.length === 0 || hasExactValues(domain));
}

/** Whether the database holds just the values that we do, and takes two for equal only if they are identical. */
export function hasExactValues(domain: Field['domain']): boolean {
  if (domain.kind === 'string') return isDeterministic(domain.collation);
  return domain.kind !== 'opaque' && !(domain.kind === 'number' && domain.approximate);
}

/**
 * The values of fields under conditions. For a `state`, a set has only values that are right under both readings. For
 * a `proof`, it has every value that could be right, so it ignores the fields' rules and takes only certain conditions.
 */
export class TruthSets {
  readonly all: (field: Field) => ValueSet;
  private readonly known = memo((_field: Field) => new Map<string, ValueSet | null>());

  constructor(
    readonly setting: Setting,
    readonly purpose: 'state' | 'proof',
  ) {
    this.all = memo((field) => ValueSet.of(purpose === 'proof' ? { ...field, rules: undefined } : field));
  }

  /** The condition must read the field and no other. Undefined if a proof cannot use it. */
  where(field: Field, written: Expr, outcome = IS_TRUE): ValueSet | undefined {
    const condition = aboutUnknown(written);
    const find = (): ValueSet | null => {
      const readings = readingsOf(this.setting, condition);
      if (this.purpose === 'state') return truthSet(this.all(field), condition, outcome, readings);
      // Of a certain condition, the readings differ only in how far the clock runs on. A state must suit the first too.
      return isCertain(condition, field)
        ? truthSet(this.all(field), condition, outcome, readings.slice(0, 1))
        : null;
    };
    return (
      entry(this.known(field), `${outcome.value} ${outcome.negated} ${expressionKey(condition)}`, find) ??
      undefined
    );
  }
}
