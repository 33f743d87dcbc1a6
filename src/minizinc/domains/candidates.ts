import type { NonNull } from '../../analyze/value-set';
import { fitsLength } from '../../model/bytes';
import type { Collation, Field, ValueType } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { collationOf, isCall, type Compare, type Expr, type Like } from '../../model/expression';
import { isClosed } from '../../model/references';
import type { ProblemContext, StateProblem } from '../state-problem';
import type { Member, ValueClass } from './classes';

/** A value that is in no list, and more that meet the same conditions, for the keys of a slot's copies. */
export interface Spare {
  readonly value: NonNull;
  readonly more: () => Iterator<NonNull, void>;
}

/** The values that a class's variables choose among. */
export interface ListedDomain {
  readonly kind: 'listed';
  readonly type: ValueType;
  /** The most natural first. */
  readonly values: readonly NonNull[];
  /** In a proof, values that stand for any like them, and so need not pass rules that can only be tested. */
  readonly standIns?: ReadonlySet<NonNull>;
  readonly spares: (member: Member) => readonly Spare[];
  /** Whether every solution in the true domains has a counterpart in these values. */
  readonly complete: boolean;
}

/** For a class in arithmetic, whose variables are the numbers themselves. */
export interface RangedDomain {
  readonly kind: 'ranged';
  /** A member takes the multiples of `step` from `min` to `max`. */
  readonly rangeOf: (member: Member) => { min: bigint; max: bigint; step: bigint };
  readonly complete: boolean;
}

export type CandidateDomain = ListedDomain | RangedDomain;

export interface DomainRequest extends ValueClass {
  readonly context: ProblemContext;
  readonly problem: StateProblem;
}

/** The alternatives of a COALESCE, or else the expression itself. */
export function strandsOf(expr: Expr): Expr[] {
  return isCall(expr, 'coalesce') ? expr.args.flatMap(strandsOf) : [expr];
}

/** Every two strands that an atom may compare. */
export function pairsOf(atom: Compare | Like): [Expr, Expr][] {
  const [left, right] = atom.kind === 'like' ? [atom.operand, atom.pattern] : [atom.left, atom.right];
  return strandsOf(left).flatMap((a) => strandsOf(right).map((b): [Expr, Expr] => [a, b]));
}

export function isEquality(atom: Compare | Like): boolean {
  return atom.kind === 'compare' && (atom.op === '=' || atom.op === '!=');
}

/** Whether the class's variables are compared with each other, as well as with constants. */
export function isLinked({ members, atoms }: ValueClass): boolean {
  const linking = (atom: Compare | Like): boolean => pairsOf(atom).some((pair) => !pair.some(isClosed));
  return members.length > 1 || members.some(({ isKey }) => isKey) || atoms.some(linking);
}

/** The collations under which the class's strings are compared, by keys and by conditions. */
export function collationsIn({ members, atoms }: ValueClass): Set<Collation> {
  return new Set([
    ...members.flatMap(({ field: { domain } }) => (domain.kind === 'string' ? domain.collation : [])),
    ...atoms.flatMap((atom) => collationOf(atom) ?? []),
  ]);
}

/** How many values that meet the same conditions on constants the variables may need to tell apart. */
export function valuesPerKind(request: DomainRequest): number {
  if (!isLinked(request)) return 1;
  const cells = request.members.map((member) => member.cells);
  if (request.problem.domains === 'full') return cells.reduce((sum, each) => sum + each);
  return Math.max(...cells) + Math.min(2, cells.length - 1) + (cells.length === 1 ? 1 : 0);
}

export function allows(field: Field, value: NonNull, ignoreRules: boolean): boolean {
  if (typeof value === 'string' && !fitsLength(field.domain, value)) return false;
  return fieldFault(ignoreRules && field.rules ? { ...field, rules: undefined } : field, value) === undefined;
}
