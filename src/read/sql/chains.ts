import type { Token } from './tokens';

const COMPARISON = /^([<>!]?=|<>?|>|<=>)$/;
const SEPARATOR = /^(,|and|or|xor|&&|\|\||when|then|else|select|where|on|having)$/;

/** The operand of AND, OR or the like that is being read, at one depth of brackets. */
interface Run {
  start: number;
  compares: boolean;
  inBetween: boolean;
}

const runFrom = (start: number): Run => ({ start, compares: false, inBetween: false });

/**
 * MySQL reads `a = 1 = (b > 2)` from the left, and MariaDB prints checks so. PostgreSQL's parser wants the
 * brackets, which this puts back.
 */
export function bracketChains(tokens: readonly Token[]): Token[] {
  const result: Token[] = [];
  const outer: { run: Run; opener: string }[] = [];
  let run = runFrom(0);
  for (const token of tokens) {
    const isBare = (token.kind === 'word' || token.kind === 'symbol') && result.at(-1)?.text !== '.';
    const key = isBare ? token.text.toLowerCase() : '';
    if (COMPARISON.test(key)) {
      if (run.compares) {
        result.splice(run.start, 0, { kind: 'symbol', text: '(' });
        result.push({ kind: 'symbol', text: ')' });
      }
      run.compares = true;
    } else if (key === '(' || key === 'case') {
      outer.push({ run, opener: key });
      run = runFrom(result.length + 1);
    } else if (key === ')' || (key === 'end' && outer.at(-1)?.opener === 'case')) {
      run = outer.pop()?.run ?? run;
    } else if (key === 'between' || (key === 'and' && run.inBetween)) {
      run.inBetween = key === 'between';
    } else if (SEPARATOR.test(key) || (key === 'not' && run.start === result.length)) {
      run = runFrom(result.length + 1);
    }
    result.push(token);
  }
  return result;
}
