import { collatorOf, hasTwoReadings, ignoresCase, isDecided, type TextQuestion } from './collation';
import { SECOND, type Value } from './domain';
import {
  collationOf,
  isSubquery,
  nodes,
  queriesOf,
  scaleOf,
  typeOf,
  type Compare,
  type Expr,
  type Like,
  type Now,
} from './expression';
import type { Fold } from './folding';
import { FUNCTIONS } from './functions';
import { entry, memo, memoByValue } from './memo';
import type { Mode } from './mode';
import { clockOf } from './plain';
import { semanticsOf, type Semantics } from './semantics';
import { changeCase } from './text';

/** What the meaning of a condition depends on, besides rows and inputs. */
export interface Setting {
  /** In milliseconds. */
  readonly now: bigint;
  readonly dialect?: Semantics;
}

/** One way to evaluate a condition. */
export interface Reading extends Setting {
  readonly mode: Mode;
}

const CLOCK_DRIFT = 20n * SECOND;

export function timeOf(clock: Now, { now, mode }: Reading): bigint {
  const drift = clock.type.kind === 'timestamp' ? CLOCK_DRIFT : 0n;
  return clockOf(clock.type, now) + clock.offset + (mode === 'loose' ? clock.slack + drift : 0n);
}

export function usesFloats({ dialect }: Setting): boolean {
  return semanticsOf(dialect).computesInFloats;
}

/** Whether a database that has only floating point may round this node's result. */
export function mayRound(node: Expr): boolean {
  if (node.kind === 'aggregate') return node.name === 'sum' && scaleOf(typeOf(node)) > 0;
  return node.kind === 'arithmetic' && (node.op === '/' || scaleOf(typeOf(node)) > 0);
}

const caseless = memo((fold: Fold) =>
  memoByValue((dialect: Semantics | undefined) =>
    memoByValue((letter: string) => fold(changeCase(letter, 'lower', dialect))),
  ),
);

const collationOfLike = memo((like: Like) => collationOf(like) ?? 'binary');

/** What LIKE compares in place of each character. */
export function likeFold(like: Like, { mode, dialect }: Reading): Fold {
  const collation = collationOfLike(like);
  const { fold } = collatorOf(collation, mode);
  const ignored = like.letterCase === 'ignored' || (like.letterCase === 'either' && mode === 'loose');
  return ignored && !ignoresCase(collation) ? caseless(fold)(dialect) : fold;
}

function questionOf(atom: Compare | Like): TextQuestion {
  if (atom.kind === 'like') return 'pattern';
  return atom.op === '=' || atom.op === '!=' ? 'equality' : 'order';
}

/** The atoms whose outcome we cannot be sure of, for some of these values and of the atoms' constants. */
export function undecided(atoms: readonly (Compare | Like)[], values: readonly Value[]): (Compare | Like)[] {
  const constants = atoms
    .flatMap((atom) => nodes(atom))
    .flatMap((node) => (node.kind === 'constant' ? [node.value] : []));
  const texts = [...new Set([...values, ...constants])].filter((value) => typeof value === 'string');
  const known = new Map<string, boolean>();
  return atoms.filter((atom) => {
    const [collation, question] = [collationOf(atom), questionOf(atom)];
    return collation && !entry(known, collation + question, () => isDecided(collation, question, texts));
  });
}

/** Whether the node's two readings can differ by its collation. For most texts they do not: see `undecided`. */
export function differsByCollation(node: Expr): boolean {
  return (node.kind === 'compare' || node.kind === 'like') && hasTwoReadings(collationOf(node) ?? 'binary');
}

/** Whether the node's two readings can differ for any other reason. */
export function differsOtherwise(node: Expr): boolean {
  if (node.kind === 'call') return FUNCTIONS[node.name].dependsOnMode === true;
  return node.kind === 'now' || (node.kind === 'like' && node.letterCase === 'either') || mayRound(node);
}

/** Whether the two readings of this expression can differ. */
export function isAmbiguous(expr: Expr): boolean {
  const groupsTexts = (node: Expr): boolean =>
    isSubquery(node) &&
    [node, ...queriesOf(node).flatMap(({ group }) => group?.values ?? [])]
      .map(typeOf)
      .some((type) => type.kind === 'string' && hasTwoReadings(type.collation));
  return nodes(expr).some((node) => differsOtherwise(node) || differsByCollation(node) || groupsTexts(node));
}
