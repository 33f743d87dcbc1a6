import { entry } from '../../model/memo';
import type { BoolTerm, Int, IntTerm, Linear, Statement } from './terms';

/** Variables to decide first, and which end of their domains to try first. */
export interface Branching {
  readonly variables: readonly Int[];
  readonly prefer: 'indomain_min' | 'indomain_max';
}

export interface FlatModel {
  readonly statements: readonly Statement[];
  readonly branchings: readonly Branching[];
  readonly maximize: Int;
  /** What the model prints, as the array `answer`. */
  readonly answer: readonly Int[];
}

/** A boolean variable, or its negation. */
interface Signed {
  readonly name: string;
  readonly positive: boolean;
}

const COMMENT_LENGTH = 400;

function commentOf(text: string): string {
  const short = text.length > COMMENT_LENGTH ? `${text.slice(0, COMMENT_LENGTH)}...` : text;
  return text && `% ${short.replace(/[\p{C}\p{Zl}\p{Zp}]+/gu, ' ')}`;
}

/** Gives each term a variable, and the constraint that defines it, where it is first used. */
class Writer {
  readonly lines: string[] = [];
  private readonly names = new Map<BoolTerm | IntTerm, string>();

  write(statement: Statement): void {
    if (typeof statement === 'string') this.lines.push(commentOf(statement));
    else if ('declare' in statement) this.int(statement.declare);
    else if (statement.require === false) this.post('bool_clause([], [])');
    else {
      const term = statement.require;
      if (term.op === 'le' || term.op === 'eq') this.post(this.comparison(term.op, term));
      else this.post(`bool_clause(${this.clause(term.op === 'or' ? term.operands : [term], true)})`);
    }
  }

  ints(values: readonly Int[]): string {
    return `[${values.map((value) => this.int(value)).join(',')}]`;
  }

  int(term: Int): string {
    if (typeof term === 'number') return String(term);
    return entry(this.names, term, () => {
      const name = term.op === 'variable' ? term.name : `n${term.id}`;
      const values = term.op === 'variable' && term.values;
      this.lines.push(`var ${values ? `{${values.join(',')}}` : `${term.min}..${term.max}`}: ${name};`);
      if (term.op !== 'variable') this.post(this.definition(term, name));
      return name;
    });
  }

  private definition(term: Exclude<IntTerm, { op: 'variable' }>, name: string): string {
    switch (term.op) {
      case 'count': {
        const flag = this.bool(term.operand);
        return flag.positive ? `bool2int(${flag.name}, ${name})` : `int_eq_reif(${name}, 0, ${flag.name})`;
      }
      case 'sum': {
        const addends = term.addends.map(([each]) => this.int(each));
        const factors = term.addends.map(([, factor]) => factor);
        return `int_lin_eq([${factors.join(',')},-1], [${addends.join(',')},${name}], ${-term.constant})`;
      }
      case 'times':
        return `int_times(${term.operands.map((each) => this.int(each)).join(', ')}, ${name})`;
      case 'element':
        return `array_int_element(${this.int(term.position)}, ${this.ints(term.values)}, ${name})`;
    }
  }

  /** An `and` is written as a negated `or` of negations, so that both are clauses. */
  private bool(term: BoolTerm): Signed {
    if (term.op === 'not') {
      const { name, positive } = this.bool(term.operand);
      return { name, positive: !positive };
    }
    const name = entry(this.names, term, () => {
      const own = `b${term.id}`;
      this.lines.push(`var bool: ${own};`);
      if ('addends' in term) this.post(this.comparison(term.op, term, own));
      else this.post(`bool_clause_reif(${this.clause(term.operands, term.op === 'or')}, ${own})`);
      return own;
    });
    return { name, positive: term.op !== 'and' };
  }

  /** The two arguments of a clause over the terms, or with `sign` false over their negations. */
  private clause(terms: readonly BoolTerm[], sign: boolean): string {
    const sides: [string[], string[]] = [[], []];
    for (const { name, positive } of terms.map((term) => this.bool(term)))
      sides[positive === sign ? 0 : 1].push(name);
    return `[${sides[0].join(',')}], [${sides[1].join(',')}]`;
  }

  /** Chuffed propagates a comparison of two values better than the same as a sum. */
  private comparison(op: 'le' | 'eq', { addends, constant }: Linear, result?: string): string {
    const [suffix, last] = result === undefined ? ['', ''] : ['_reif', `, ${result}`];
    const names = addends.map(([term]) => this.int(term));
    const factors = addends.map(([, factor]) => factor).join(',');
    if (factors === '1') return `int_${op}${suffix}(${names.join()}, ${-constant}${last})`;
    if (factors === '1,-1' && constant === 0) return `int_${op}${suffix}(${names.join(', ')}${last})`;
    return `int_lin_${op}${suffix}([${factors}], [${names.join(',')}], ${-constant}${last})`;
  }

  private post(call: string): void {
    this.lines.push(`constraint ${call};`);
  }
}

/**
 * A model that calls nothing but FlatZinc's standard constraints. The built-in solver takes it without flattening, and
 * it is also valid MiniZinc, which any installed solver or the IDE can run.
 */
export function writeFlatZinc({ statements, branchings, maximize, answer }: FlatModel): string {
  const writer = new Writer();
  for (const statement of statements) writer.write(statement);
  const searches = branchings.flatMap(({ variables, prefer }) => {
    const open = variables.filter((each) => typeof each !== 'number');
    return open.length > 0 ? [`  int_search(${writer.ints(open)}, input_order, ${prefer}, complete)`] : [];
  });
  const [objective, indexes] = [writer.int(maximize), `[1..${answer.length}]`];
  const output = `:: add_to_output :: output_array(${indexes}) = ${writer.ints(answer)}`;
  return `${writer.lines.join('\n')}

array ${indexes} of var int: answer ${output};
solve :: seq_search([\n${searches.join(',\n')}\n]) maximize ${objective};
`;
}
