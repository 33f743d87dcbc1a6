import { ascending, type NonNull } from '../../analyze/value-set';
import { isBytes } from '../../model/bytes';
import { collatorOf } from '../../model/collation';
import type { Value, ValueType } from '../../model/domain';
import { scaleOf, type Constant } from '../../model/expression';
import { ceilTo, floorTo, toPlain } from '../../model/plain';
import { isReference } from '../../model/references';
import { collationKey, compareText } from '../../model/text';
import { opaqueDomain } from '../domains/opaque';
import type { Member } from '../domains/classes';
import { numberDomain, rescale } from '../domains/numbers';
import { allows, collationsIn, isEquality, pairsOf } from '../domains/candidates';
import type { ListedDomain, CandidateDomain, DomainRequest, RangedDomain } from '../domains/candidates';
import { stringDomain } from '../domains/strings';
import type { Int } from '../terms/terms';
import { constant, readWide } from '../terms/wide';
import { always, fixed, literalOf, NULL, type Operand, type Options } from './operand';
import type { Operations } from './operations';

/** Reads a variable's value in the solver's answer. */
export type Valuation = (variable: Int) => number;

/** One column of one row, or one input. */
export interface EncodedCell {
  readonly operand: Operand;
  readonly read: (answer: Valuation) => Value;
}

/** The key of a slot's copies. Each call of `next` gives one copy's value. */
export interface CopiedCell {
  readonly operand: Operand;
  readonly next: (answer: Valuation) => Value | undefined;
}

/** A long IN list is not worth a slot for each of its keys. */
const MOST_NAMED = 16;

export function fixedCell(value: Value, type: ValueType): EncodedCell {
  return { operand: fixed(literalOf(value, type)), read: () => value };
}

function domainFor(request: DomainRequest): CandidateDomain {
  const [{ owner, field }] = request.members as [Member];
  const { domain } = field;
  if (domain.kind === 'string') return stringDomain(request);
  if (isBytes(domain) || (domain.kind === 'opaque' && request.atoms.length > 0)) return opaqueDomain(request);
  if (domain.kind !== 'boolean' && domain.kind !== 'opaque') return numberDomain(request);
  const examples = (): Value[] =>
    Array.from({ length: request.members[0]?.cells ?? 0 }, (_, index) =>
      request.context.suggest(owner, field, index),
    );
  const values =
    domain.kind === 'boolean' ? [0n, 1n] : [...new Set(examples())].filter((value) => value !== null);
  return {
    kind: 'listed',
    type: domain,
    values,
    spares: () => [],
    complete: domain.kind === 'boolean' || values.length >= (request.members[0]?.cells ?? 0),
  };
}

function order(a: NonNull, b: NonNull, type: ValueType): number {
  if (typeof a === 'bigint' && typeof b === 'bigint') return ascending(a, b);
  return compareText(String(a), String(b), type.kind === 'string' ? type.collation : 'binary');
}

/** Makes the variables of one class. */
export class ClassCells {
  readonly candidates: CandidateDomain;
  private readonly sorted: readonly NonNull[] = [];
  private readonly options: Options = { values: [], ranked: false };
  private readonly allowed = new Map<Member, number[]>();
  private keysFixed = false;

  constructor(
    private readonly request: DomainRequest,
    private readonly operations: Operations,
  ) {
    const candidates = (this.candidates = domainFor(request));
    if (candidates.kind === 'ranged') return;
    const sorted = (this.sorted = candidates.values.toSorted((a, b) => order(a, b, candidates.type)));
    const { type } = candidates;
    const values = [null, ...sorted.map((value) => literalOf(value, type))];
    const ranked =
      sorted.every((value, at) => at === 0 || order(sorted[at - 1] ?? value, value, type) < 0) &&
      [...collationsIn(request)].every(
        (collation) =>
          new Set(sorted.map((text) => collationKey(String(text), collation))).size === sorted.length,
      );
    this.options = {
      values,
      ranked,
      ...(type.kind === 'string' && { collator: collatorOf(type.collation, 'strict') }),
    };
  }

  /** What the numbers that a list's variables take stand for. */
  legend(): string | undefined {
    const { candidates } = this;
    if (candidates.kind === 'ranged') return undefined;
    const names = new Set(
      this.request.members.map(({ owner, field }) => `${owner}${owner ? '.' : ':'}${field.name}`),
    );
    const values = this.sorted
      .slice(0, 40)
      .map((value, at) => `${at + 1} = ${JSON.stringify(toPlain(value, candidates.type))}`);
    return `${[...names].slice(0, 4).join(', ')}: ${['0 = NULL', ...values].join(', ')}`;
  }

  /** Undefined if the member can hold no value at all. */
  variable(member: Member, name: string): EncodedCell | undefined {
    const { candidates } = this;
    if (candidates.kind === 'ranged') return this.number(member, name, candidates);
    const [first, ...rest] = [...(member.field.nullable ? [0] : []), ...this.indexesFor(member, candidates)];
    return first === undefined
      ? undefined
      : this.pick(member, this.operations.terms.among(name, [first, ...rest]), candidates);
  }

  /** A value for a column that nothing here depends on. */
  resting(member: Member): EncodedCell | undefined {
    const { candidates } = this;
    if (member.field.nullable) return fixedCell(null, member.field.domain);
    const [first] = candidates.kind === 'listed' ? this.indexesFor(member, candidates) : [];
    return first === undefined || candidates.kind === 'ranged'
      ? undefined
      : this.pick(member, first, candidates);
  }

  /**
   * Values for a key that is only ever tested for equality, so that the solver need not try their
   * permutations: `named` ones that conditions or `referenced` ask for, and `others`. That loses no
   * solution for the first such key of a class with no constants, whose members all take the same
   * values. With reduced domains, it is done for the rest too.
   */
  fixedKeys(
    member: Member,
    referenced: readonly Value[],
  ): { named: EncodedCell[]; others: EncodedCell[] } | undefined {
    const { candidates, request } = this;
    const sides = request.atoms.flatMap(pairsOf).flat();
    const isPlain =
      request.atoms.every(isEquality) && sides.every((side) => isReference(side) || side.kind === 'constant');
    if (candidates.kind === 'ranged' || !isPlain || member.field.nullable || !this.options.ranked)
      return undefined;
    const indexes = new Map(
      this.sorted.map((value, at) => [this.valueFor(member, value, candidates), at + 1]),
    );
    const indexesOf = (values: readonly (Value | undefined)[], takers: readonly Member[]): number[] => {
      const lists = takers.map((each) => new Set(this.indexesFor(each, candidates)));
      const known = [...new Set(values)].flatMap((value) =>
        member.given.includes(value ?? null) ? [] : (indexes.get(value) ?? []),
      );
      return known.filter((index) => lists.every((list) => list.has(index)));
    };
    const own = ({ value, type }: Constant): Value | undefined =>
      typeof value === 'bigint' ? rescale(value, type, member.field.domain) : value;
    const named = indexesOf(
      [...referenced, ...request.members.flatMap(({ wanted }) => [...wanted].map(own))],
      [member],
    );
    const mentioned = new Set(indexesOf(sides.filter((side) => side.kind === 'constant').map(own), []));
    const given = request.members.flatMap((each) => each.given);
    const natural = candidates.values.map((value) => this.valueFor(member, value, candidates));
    const others = indexesOf(
      [...given, ...natural],
      request.members.filter(({ cells }) => cells > 0),
    ).filter((index) => !mentioned.has(index) && !named.includes(index));

    const pinned = indexesOf([...referenced, ...[...member.wanted].map(own)], [member]).length;
    const count = Math.max(member.cells - pinned, Math.min(member.cells, 2));
    const losesNothing = !this.keysFixed && given.length === 0 && others.length === this.sorted.length;
    if (
      others.length < count ||
      named.length > MOST_NAMED + 2 * member.cells ||
      (request.problem.domains === 'full' && !losesNothing)
    )
      return undefined;
    this.keysFixed = true;
    const cells = (list: readonly number[]): EncodedCell[] =>
      list.map((index) => this.pick(member, index, candidates));
    return { named: cells(named), others: cells(others.slice(0, count)) };
  }

  /** Makes keys for the copies of slots. Undefined if the class has no values to spare. */
  copiedKeys(member: Member): ((name: string) => CopiedCell) | undefined {
    const { candidates } = this;
    const spares = candidates.kind === 'listed' ? candidates.spares(member) : [];
    if (candidates.kind === 'ranged' || spares.length === 0) return undefined;
    const options = { values: spares.map(({ value }) => literalOf(value, candidates.type)), ranked: false };
    const sources = spares.map(({ more }) => more());
    return (name) => {
      const index = this.operations.terms.range(name, 0, spares.length - 1);
      const next = (answer: Valuation): Value | undefined => {
        const value = sources[answer(index)]?.next().value;
        return value === undefined ? undefined : this.valueFor(member, value, candidates);
      };
      return { operand: always({ kind: 'pick', index, options, copiesOf: Symbol(name) }), next };
    };
  }

  private valueFor({ field }: Member, value: NonNull, { type }: ListedDomain): Value | undefined {
    return typeof value === 'bigint' ? rescale(value, type, field.domain) : value;
  }

  private indexesFor(member: Member, candidates: ListedDomain): number[] {
    const known = this.allowed.get(member);
    if (known) return known;
    const indexes = this.sorted.flatMap((value, at) => {
      const own = this.valueFor(member, value, candidates) ?? null;
      return own !== null && allows(member.field, own, candidates.standIns?.has(value) ?? false)
        ? [at + 1]
        : [];
    });
    this.allowed.set(member, indexes);
    return indexes;
  }

  private pick(member: Member, index: Int, candidates: ListedDomain): EncodedCell {
    const read = (answer: Valuation): Value => {
      const value = this.sorted[answer(index) - 1];
      return value === undefined ? null : (this.valueFor(member, value, candidates) ?? null);
    };
    return { operand: index === 0 ? NULL : always({ kind: 'pick', index, options: this.options }), read };
  }

  private number(member: Member, name: string, candidates: RangedDomain): EncodedCell | undefined {
    const { terms, math } = this.operations;
    const { field } = member;
    const { min, max, step } = candidates.rangeOf(member);
    const [first, last] = [ceilTo(min, step) / step, floorTo(max, step) / step];
    const listed = field.oneOf?.filter(
      (value): value is bigint => typeof value === 'bigint' && value >= min && value <= max,
    );
    if (first > last || listed?.length === 0)
      return field.nullable ? fixedCell(null, field.domain) : undefined;
    const steps = math.variable(name, first, last);
    const numerator = math.multiply(steps, constant(step));
    if (listed) terms.require(terms.or(listed.map((value) => math.equal(numerator, constant(value)))));
    const present = field.nullable ? terms.range(`${name} present`, 0, 1) : 1;
    const value = {
      kind: 'exact',
      numerator,
      denominator: constant(10n ** BigInt(scaleOf(field.domain))),
    } as const;
    return {
      operand: [{ when: terms.equal(present, 1), value }],
      read: (answer) => (answer(present) === 1 ? readWide(steps, answer) * step : null),
    };
  }
}
