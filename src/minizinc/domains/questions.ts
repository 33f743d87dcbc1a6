import { aboutUnknown, functionOf } from '../../analyze/breakpoints';
import { expressionKey } from '../../analyze/key';
import { unscaled } from '../../model/evaluate/quantity';
import { children, nodes, typeOf, type Compare, type Expr, type Like } from '../../model/expression';
import { FUNCTIONS } from '../../model/functions';
import type { SqlFunction } from '../../model/functions/definition';
import { modesFor } from '../../model/mode';
import { likeFold } from '../../model/reading';
import { referencesIn, isReference, isClosed } from '../../model/references';
import { patternTokens } from '../../model/text';
import { isEquality, pairsOf, type DomainRequest } from './candidates';
import type { Pattern } from './patterns';

/** What the conditions on a class of strings ask about. */
export interface Questions {
  readonly named: Set<string>;
  /** Constants that strings are ordered against. */
  readonly bounds: Set<string>;
  /** By condition: the automaton for each way that a pattern is read. */
  readonly patterns: Map<string, Pattern[]>;
  readonly lengths: Set<number>;
  /** Atoms on one string, other than plain equality with a constant, as conditions on `UNKNOWN`. */
  readonly tests: Map<string, Expr>;
  bothCases: boolean;
  /** Whether variables are ordered among themselves. */
  ordered: boolean;
  /** Whether some condition is of a kind for which no list of values is known to be enough. */
  open: boolean;
}

const LENGTHS_TO_VARY = [1, 2, 3, 5, 8, 13, 21];

function variesBy(node: Expr, what: SqlFunction['worthVarying']): boolean {
  return node.kind === 'call' && FUNCTIONS[node.name].worthVarying === what;
}

function askAbout(
  atom: Compare | Like,
  pair: [Expr, Expr],
  request: DomainRequest,
  questions: Questions,
): void {
  const reading = { ...request.context.setting, mode: 'strict' } as const;
  const [closed, open] = [pair.find(isClosed), pair.find((side) => !isClosed(side))];
  const value = closed ? functionOf(closed, reading)(null) : null;
  if (typeof value === 'string' && atom.kind === 'compare') questions.named.add(value);
  if (!open) return;
  questions.bothCases ||= pair.some((side) => nodes(side).some((node) => variesBy(node, 'letter case')));
  const measured = variesBy(open, 'length') && children(open).every(isReference);
  if (!closed || !(measured || isReference(open)) || (atom.kind === 'like' && open !== pair[0])) {
    const plain = atom.kind === 'compare' && pair.every(isReference);
    questions.ordered ||= plain && !isEquality(atom);
    questions.open ||= !plain;
    if (!plain && typeOf(open).kind === 'number')
      for (const length of LENGTHS_TO_VARY) questions.lengths.add(length);
  }
  if (value === null) return;
  if (typeof value !== 'string') {
    const length = Number(unscaled(value, 0));
    if (length >= 0) questions.lengths.add(length).add(length + 1);
  } else if (atom.kind === 'like' && open === pair[0]) {
    const modes = modesFor(atom.letterCase === 'either');
    questions.patterns.set(
      `${atom.letterCase}${value}${atom.collation ?? ''}`,
      modes.map((mode) => ({
        tokens: patternTokens(value, atom.escape),
        fold: likeFold(atom, { ...reading, mode }),
      })),
    );
    questions.bothCases ||= atom.letterCase === 'ignored' && request.problem.domains === 'full';
  } else if (!isEquality(atom)) questions.bounds.add(value);
  if (referencesIn(atom).length === 1 && !(isEquality(atom) && isReference(open)))
    questions.tests.set(expressionKey(aboutUnknown(atom)), aboutUnknown(atom));
}

export function questionsOf(request: DomainRequest): Questions {
  const questions: Questions = {
    named: new Set(),
    bounds: new Set(),
    patterns: new Map(),
    lengths: new Set(),
    tests: new Map(),
    bothCases: false,
    ordered: false,
    open: false,
  };
  for (const atom of request.atoms)
    for (const pair of pairsOf(atom)) askAbout(atom, pair, request, questions);
  return questions;
}
