import { collatorOf, type Collator } from '../../model/collation';
import { SIGN_TESTS } from '../../model/evaluate/expression';
import { compareQuantities, type Fraction } from '../../model/evaluate/quantity';
import type { Comparison, Operator } from '../../model/expression';
import { entry, memo } from '../../model/memo';
import { maxOf, minOf, type Bool, type Terms } from '../terms/terms';
import { constant, isConstant, narrow, WideMath, type Wide } from '../terms/wide';
import { fixed, knownValue, literalKey, type Alternative, type Exact, type Literal } from './operand';
import type { Operand, Options, Pick } from './operand';

type KnownValue = Exclude<Literal, null>;

const ONE = constant(1n);
const ZERO = constant(0n);

function signOf(left: KnownValue, right: KnownValue, collator: Collator): number {
  return typeof left === 'string' || typeof right === 'string'
    ? collator.compare(left as string, right as string)
    : compareQuantities(left, right);
}

function exactOf({ numerator, denominator }: Fraction): Exact {
  return { kind: 'exact', numerator: constant(numerator), denominator: constant(denominator) };
}

const subsetsOf = memo((_options: Options) => new Map<string, number[]>());
const imagesOf = memo((_options: Options) => new Map<string, Options>());

/** SQL's operations on operands. Each `name` identifies its function, so that results can be cached. */
export class Operations {
  readonly math: WideMath;

  constructor(readonly terms: Terms) {
    this.math = new WideMath(terms);
  }

  isPresent(operand: Operand): Bool {
    const present = ({ when, value }: Alternative): Bool =>
      value.kind === 'exact' ? when : this.terms.and([when, this.satisfies(value, 'present', () => true)]);
    return this.terms.or(operand.map(present));
  }

  /** The operand where the condition holds, and NULL elsewhere. */
  only(condition: Bool, operand: Operand): Operand {
    const branches = operand.map(({ when, value }) => ({ when: this.terms.and([condition, when]), value }));
    return branches.filter(({ when }) => when !== false);
  }

  /** Applies a function to text. */
  map(operand: Operand, name: string, apply: (text: string) => Literal): Operand {
    return operand.map(({ when, value }) => ({
      when,
      value: this.image(value as Pick, name, (text) => apply(text as string)),
    }));
  }

  concat(left: Operand, right: Operand): Operand {
    return this.split(left).flatMap(([when, head]) =>
      this.only(
        when,
        this.map(right, `after${literalKey(head)}`, (tail) => `${head as string}${tail}`),
      ),
    );
  }

  /** Whether a test holds of two texts, neither of them NULL. */
  relate(left: Operand, right: Operand, name: string, test: (left: string, right: string) => boolean): Bool {
    return this.anyPair(left, right, (a, b) =>
      this.related(a as Pick, b as Pick, name, (x, y) => test(x as string, y as string)),
    );
  }

  /** Whether a comparison is true. */
  compare(left: Operand, op: Comparison, right: Operand, collator = collatorOf('binary', 'strict')): Bool {
    return this.anyPair(left, right, (a, b) => {
      if (a.kind === 'exact' || b.kind === 'exact') {
        return this.anyExactPair(a, b, (x, y) => this.order(op, ...this.overCommonBottom(x, y)));
      }
      if (a.copiesOf && b.copiesOf && (op === '=' || op === '!='))
        return (a.copiesOf === b.copiesOf) === (op === '=');
      const { ranked, collator: rankedBy = collator } = a.options;
      if (a.options !== b.options || !ranked || (rankedBy !== collator && op !== '=' && op !== '!=')) {
        return this.related(a, b, `${op}${collator.name}`, (x, y) => SIGN_TESTS[op](signOf(x, y, collator)));
      }
      const present = [this.terms.atMost(1, a.index), this.terms.atMost(1, b.index)];
      const needed = op === '=' && present.includes(true) ? [] : present;
      return this.terms.and([...needed, this.order(op, narrow(a.index), narrow(b.index))]);
    });
  }

  calculate(left: Operand, op: Operator, right: Operand): Operand {
    const results = (a: Pick | Exact, b: Pick | Exact): Operand => {
      const [x, y] = [knownValue(a), knownValue(b)];
      if (x === null || y === null) return [];
      if (x !== undefined && y !== undefined) return fixed(this.fold(x, op, y));
      if (a.kind === 'pick' && y !== undefined) {
        return [
          { when: true, value: this.image(a, `${op}${literalKey(y)}`, (each) => this.fold(each, op, y)) },
        ];
      }
      if (b.kind === 'pick' && x !== undefined) {
        return [
          { when: true, value: this.image(b, `${literalKey(x)}${op}`, (each) => this.fold(x, op, each)) },
        ];
      }
      return this.asExact(a).flatMap(([first, p]) =>
        this.asExact(b).flatMap(([second, q]) =>
          this.only(this.terms.and([first, second]), this.compute(p, op, q)),
        ),
      );
    };
    return left.flatMap((a) =>
      right.flatMap((b) => this.only(this.terms.and([a.when, b.when]), results(a.value, b.value))),
    );
  }

  order(op: Comparison, ...[left, right]: readonly [Wide, Wide, ...Wide[]]): Bool {
    const { math } = this;
    if (op === '=' || op === '!=')
      return op === '=' ? math.equal(left, right) : this.terms.not(math.equal(left, right));
    if (op === '<' || op === '>') return op === '<' ? math.below(left, right) : math.below(right, left);
    return op === '<=' ? math.atMost(left, right) : math.atMost(right, left);
  }

  private satisfies({ index, options }: Pick, name: string, test: (value: KnownValue) => boolean): Bool {
    const passes = (value: Literal = null): boolean => value !== null && test(value);
    if (typeof index === 'number') return passes(options.values[index]);
    const subset = entry(subsetsOf(options), name, () =>
      options.values.flatMap((value, at) => (passes(value) ? [at] : [])),
    );
    return this.terms.within(index, subset);
  }

  private image({ index, options }: Pick, name: string, apply: (value: KnownValue) => Literal): Pick {
    const values = (): Literal[] => options.values.map((value) => (value === null ? null : apply(value)));
    return {
      kind: 'pick',
      index,
      options: entry(imagesOf(options), name, () => ({ values: values(), ranked: false })),
    };
  }

  /** Each value that picks can take, with the condition under which they do. */
  private split(operand: Operand): [Bool, KnownValue][] {
    return operand.flatMap(({ when, value }) => {
      const { index, options } = value as Pick;
      const reachable = options.values.slice(minOf(index), maxOf(index) + 1);
      return reachable.flatMap((each, at): [Bool, KnownValue][] =>
        each === null ? [] : [[this.terms.and([when, this.terms.equal(index, minOf(index) + at)]), each]],
      );
    });
  }

  private related(
    left: Pick,
    right: Pick,
    name: string,
    test: (left: KnownValue, right: KnownValue) => boolean,
  ): Bool {
    const width = ({ index }: Pick): number => maxOf(index) - minOf(index);
    const byLeft = width(left) < width(right);
    const cases = this.split([{ when: true, value: byLeft ? left : right }]).map(([when, known]) => {
      const other = byLeft
        ? this.satisfies(right, `left${name}${literalKey(known)}`, (each) => test(known, each))
        : this.satisfies(left, `right${name}${literalKey(known)}`, (each) => test(each, known));
      return this.terms.and([when, other]);
    });
    return this.terms.or(cases);
  }

  private anyPair(
    left: Operand,
    right: Operand,
    test: (left: Pick | Exact, right: Pick | Exact) => Bool,
  ): Bool {
    return this.terms.or(
      left.flatMap((a) => right.map((b) => this.terms.and([a.when, b.when, test(a.value, b.value)]))),
    );
  }

  private anyExactPair(
    left: Pick | Exact,
    right: Pick | Exact,
    test: (left: Exact, right: Exact) => Bool,
  ): Bool {
    const pairs = this.asExact(left).flatMap(([first, a]) =>
      this.asExact(right).map(([second, b]) => this.terms.and([first, second, test(a, b)])),
    );
    return this.terms.or(pairs);
  }

  private asExact(value: Pick | Exact): [Bool, Exact][] {
    if (value.kind === 'exact') return [[true, value]];
    return this.split([{ when: true, value }]).map(([when, each]) => [when, exactOf(each as Fraction)]);
  }

  private fold(left: KnownValue, op: Operator, right: KnownValue): Literal {
    const [result] = this.only(true, this.compute(exactOf(left as Fraction), op, exactOf(right as Fraction)));
    return (result && knownValue(result.value)) ?? null;
  }

  /** Both tops, and the bottom that they then share. */
  private overCommonBottom(left: Exact, right: Exact): [Wide, Wide, Wide] {
    const { math } = this;
    if (isConstant(left.denominator) && isConstant(right.denominator)) {
      const [a, b] = [left.denominator.min, right.denominator.min];
      const common = a % b === 0n ? a : b % a === 0n ? b : a * b;
      return [
        math.multiply(left.numerator, constant(common / a)),
        math.multiply(right.numerator, constant(common / b)),
        constant(common),
      ];
    }
    return [
      math.multiply(left.numerator, right.denominator),
      math.multiply(right.numerator, left.denominator),
      math.multiply(left.denominator, right.denominator),
    ];
  }

  private compute(left: Exact, op: Operator, right: Exact): Operand {
    const { math } = this;
    const branch = (when: Bool, numerator: Wide, denominator: Wide): Alternative => ({
      when,
      value: { kind: 'exact', numerator, denominator },
    });
    if (op === '*')
      return [
        branch(
          true,
          math.multiply(left.numerator, right.numerator),
          math.multiply(left.denominator, right.denominator),
        ),
      ];
    const [a, b, denominator] = this.overCommonBottom(left, right);
    if (op === '+' || op === '-')
      return [branch(true, op === '+' ? math.add(a, b) : math.subtract(a, b), denominator)];
    if (op === '/')
      return [branch(math.below(ZERO, b), a, b), branch(math.below(b, ZERO), math.negate(a), math.negate(b))];
    const divides = this.terms.not(math.equal(b, ZERO));
    if (divides === false) return [];
    const { quotient, remainder } = math.divide(a, b);
    return [op === 'div' ? branch(divides, quotient, ONE) : branch(divides, remainder, denominator)];
  }
}
