import type { Notation, PrecedenceLevel } from '../../dialects/grammar';
import { grammar as parserGrammar } from '../../dialects/postgres/grammar';
import { LIMITS } from '../../model/limits';
import { memo } from '../../model/memo';
import { tooDeep } from './limits';

interface Binding {
  /** Higher binds more tightly. */
  readonly level: number;
  readonly groups: PrecedenceLevel['groups'];
}

/** The words from `start` to just before `end`, which make one operand. */
interface Span {
  readonly start: number;
  readonly end: number;
  /** How tightly the parser binds its outermost operator. */
  readonly level: number;
}

/** Operators by name. A prefix operator's is `prefix -`. */
const bindingsOf = memo(({ precedence }: Notation): ReadonlyMap<string, Binding> => {
  const entries = precedence.flatMap(({ operators, groups }, level) =>
    operators
      .split(' ')
      .map((name) => [groups === 'prefix' ? `prefix ${name}` : name, { level, groups }] as const),
  );
  return new Map(entries);
});

const PARSER = bindingsOf(parserGrammar.notation);
const CLOSERS = new Map(Object.entries({ '(': ')', '[': ']', case: 'end' }));
/** Words after which an operand starts, or that end one. */
const BOUNDARY =
  /^(select|distinct|from|join|on|using|where|by|having|limit|offset|as|and|or|when|then|else|end|union|except|intersect)$/;
const ATOM = /^['"$\w]|^\.\d/;
const TYPE_WORD = /^(precision|varying|with|without|time|zone)$/;
const POSTFIX = /^(isnull|notnull)$/;
const TRUTH = /^(null|true|false|unknown)$/;

/** Parses operators by a dialect's precedence, and notes the brackets with which the parser groups them alike. */
class Regrouper {
  readonly words: string[];
  private readonly keys: readonly string[];
  private readonly bindings: ReadonlyMap<string, Binding>;
  private position = 0;
  private depth = 0;

  constructor(
    words: readonly string[],
    private readonly notation: Notation,
  ) {
    this.words = [...words];
    this.keys = words.map((word) => word.toLowerCase());
    this.bindings = bindingsOf(notation);
  }

  /** Reads every expression up to the closing word. Whatever stands between them is passed over. */
  sequence(closer = ''): void {
    while (this.peek() !== closer && this.peek() !== '') if (!this.expression(0)) this.position++;
    this.position++;
  }

  private peek(ahead = 0): string {
    return this.keys[this.position + ahead] ?? '';
  }

  private take(word: string): boolean {
    const isNext = this.peek() === word;
    if (isNext) this.position++;
    return isNext;
  }

  /** Puts brackets around an operand unless the parser binds it at least this tightly. */
  private protect(operand: Span | undefined, level: number): void {
    if (!operand || operand.level >= level) return;
    this.words[operand.start] = `( ${this.words[operand.start]}`;
    this.words[operand.end - 1] += ' )';
  }

  /** An operand whose operators all have at least this level. Undefined if none starts here. */
  private expression(least: number): Span | undefined {
    // A bracket takes one call, and a level of precedence inside it one more.
    if (++this.depth > LIMITS.expressionDepth * this.notation.precedence.length) throw tooDeep();
    let whole = this.prefixed() ?? this.primary();
    for (let longer = whole; longer; longer = this.operation(longer, least)) whole = longer;
    this.depth--;
    return whole;
  }

  private prefixed(): Span | undefined {
    const [start, name] = [this.position, `prefix ${this.peek()}`];
    const [own, parsed] = [this.bindings.get(name), PARSER.get(name)];
    if (!own || !parsed) return undefined;
    this.position++;
    this.protect(this.expression(own.level), parsed.level);
    return { start, end: this.position, level: parsed.level };
  }

  private bracketed(): boolean {
    const closer = CLOSERS.get(this.peek());
    if (closer === undefined) return false;
    this.position++;
    this.sequence(closer);
    return true;
  }

  /** A value, a name, a call or something in brackets, with its casts. */
  private primary(): Span | undefined {
    const start = this.position;
    if (!this.bracketed()) {
      if (!ATOM.test(this.peek()) || BOUNDARY.test(this.peek())) return undefined;
      this.position++;
    }
    for (;;) {
      const next = this.peek();
      if (next === '.' || next === '::' || next === 'collate') this.position += 2;
      else if (next === '(' || next === '[') this.bracketed();
      else if (next.startsWith("'") || TYPE_WORD.test(next)) this.position++;
      else return { start, end: this.position, level: Infinity };
    }
  }

  /** `left` with the next operator and its other operands, if that has at least this level. */
  private operation(left: Span, least: number): Span | undefined {
    const negated = this.peek() === 'not';
    const name = this.peek(Number(negated));
    const [own, parsed] = [this.bindings.get(name), PARSER.get(name)];
    if (!own || !parsed) return undefined;
    if (((negated && this.bindings.get(`not_${name}`)) || own).level < least) return undefined;
    this.position += 1 + Number(negated);
    const [ownLevel, level] = [own.level + Number(own.groups !== 'right'), parsed.level + 1];
    const afterOperator = this.position;
    if (name === 'in') this.bracketed();
    else if (name === 'is') this.protect(this.afterIs(ownLevel), level);
    else if (!POSTFIX.test(name)) {
      // Only its AND ends the lower bound of a BETWEEN.
      this.protect(this.expression(name === 'between' ? 0 : ownLevel), level);
      if (this.take(name === 'between' ? 'and' : 'escape')) this.protect(this.expression(ownLevel), level);
    }
    // A syntax error gets no brackets, so that it stays one, at the same word.
    if (this.position === afterOperator && !POSTFIX.test(name)) return undefined;
    if (own.groups !== 'none') this.protect(left, parsed.level + Number(parsed.groups !== 'left'));
    return { start: left.start, end: this.position, level: parsed.level };
  }

  /** The right operand of IS, unless it is a test such as IS NULL. */
  private afterIs(least: number): Span | undefined {
    const is = this.position - 1;
    const negated = this.take('not');
    if (this.take('distinct') && this.take('from')) return this.expression(least);
    const tighter = (this.bindings.get(this.peek(1))?.level ?? -1) >= least;
    if (TRUTH.test(this.peek()) && !(this.notation.hasInfixIs && tighter)) {
      this.position++;
      return undefined;
    }
    if (negated) this.words[is + 1] = 'DISTINCT FROM';
    else this.words[is] = 'IS NOT DISTINCT FROM';
    return this.expression(least);
  }
}

/**
 * Adds the brackets with which PostgreSQL's parser groups operators as the dialect does, and spells out `a IS b`.
 * Each word is one token, with names and strings in their quotes.
 */
export function regroup(words: readonly string[], notation: Notation): string[] {
  const regrouper = new Regrouper(words, notation);
  regrouper.sequence();
  return regrouper.words;
}
