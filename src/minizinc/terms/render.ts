import type { Int, Line, Term } from './terms';

/** Variables to decide first, and which way to try first. */
export interface Decision {
  readonly variables: readonly Term[];
  readonly prefer: 'indomain_min' | 'indomain_max';
}

export interface Program {
  readonly lines: readonly Line[];
  readonly decisions: readonly Decision[];
  readonly maximize: Int;
  /** What the model prints, as the array `answer`. */
  readonly answer: readonly Term[];
}

const COMMENT_LENGTH = 400;
const INFIX = { and: ' /\\ ', or: ' \\/ ' } as const;
/** MiniZinc recurses once for each infix operator, so longer lists are written as arrays. */
const INFIX_PIECES = 24;

function commentOf(text: string): string {
  if (text === '') return '';
  const short = text.length > COMMENT_LENGTH ? `${text.slice(0, COMMENT_LENGTH)}...` : text;
  return `% ${short.replace(/[\p{C}\p{Zl}\p{Zp}]+/gu, ' ')}`;
}

function countUses(roots: readonly Term[]): Map<Term, number> {
  const uses = new Map<Term, number>();
  const visit = (term: Term): void => {
    const before = uses.get(term) ?? 0;
    uses.set(term, before + 1);
    if (before === 0 || term.op === 'not')
      for (const piece of term.pieces) if (typeof piece !== 'string') visit(piece);
  };
  roots.forEach(visit);
  return uses;
}

/** The text of a model. A term that is used more than once gets a name where it first appears. */
export function render({ lines, decisions, maximize, answer }: Program): string {
  const required = lines.flatMap(
    (line) => (typeof line === 'object' && 'require' in line && line.require) || [],
  );
  const uses = countUses(typeof maximize === 'number' ? required : [...required, maximize]);
  const names = new Map<Term, string>();
  const output: string[] = [];

  const spell = (term: Term): string => {
    const isList = term.op === 'and' || term.op === 'or';
    if (isList && term.pieces.length <= INFIX_PIECES) return term.operands.map(refer).join(INFIX[term.op]);
    return term.pieces.map((piece) => (typeof piece === 'string' ? piece : refer(piece))).join('');
  };
  const refer = (term: Term): string => {
    if (term.op === 'variable') return spell(term);
    if (term.op === 'not') return `(${spell(term)})`;
    const known = names.get(term);
    if (known !== undefined) return known;
    if ((uses.get(term) ?? 0) <= 1) return term.isBool ? `(${spell(term)})` : spell(term);
    const definition = spell(term);
    const name = `t${names.size + 1}`;
    names.set(term, name);
    output.push(`var ${term.isBool ? 'bool' : `${term.min}..${term.max}`}: ${name} = ${definition};`);
    return name;
  };

  for (const line of lines) {
    if (typeof line === 'string') output.push(commentOf(line));
    else if ('declare' in line) output.push(`var ${line.domain}: ${spell(line.declare)};`);
    else if (line.require === false) output.push('constraint false;');
    else
      output.push(`constraint ${uses.get(line.require) === 1 ? spell(line.require) : refer(line.require)};`);
  }
  const searches = decisions
    .filter(({ variables }) => variables.length > 0)
    .map(({ variables, prefer }) => {
      // Chuffed crashes on a bool_search in which MiniZinc has already fixed a variable.
      const numbers = variables.map((each) => (each.isBool ? `bool2int(${refer(each)})` : refer(each)));
      return `  int_search([${numbers.join(', ')}], input_order, ${prefer})`;
    });
  const objective = typeof maximize === 'number' ? String(maximize) : refer(maximize);
  output.push('', `solve :: seq_search([\n${searches.join(',\n')}\n]) maximize ${objective};`);
  output.push(
    `array[int] of int: answer :: output_only :: add_to_output = [${answer.map((each) => `fix(${refer(each)})`).join(', ')}];`,
    '',
  );
  return output.join('\n');
}
