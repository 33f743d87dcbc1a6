import { expressionKey, queryKey } from '../../analyze/key';
import type { Search } from '../../model/case';
import type { Query, Source } from '../../model/query';
import { aliasesOf, children, compare, conjuncts, integer, TRUE, type Expr } from '../../model/expression';
import { memo } from '../../model/memo';
import { countRange, wantedCount, type CountRange } from '../counts';

/** One way to meet a search: `least` hits of one shape, which are its witnesses, and no more than `most` in all. */
export interface Witnesses extends CountRange {
  readonly search: Search;
  /** The sources that have a row in each of the hits, all as inner joins. */
  readonly matched: readonly Source[];
  /** The left joins that must find no match. Those in neither list make no difference to a hit. */
  readonly unmatched: readonly Source[];
  /** For a count that depends on inputs: what they must meet. */
  readonly guard?: Expr;
}

/** Above this many hits, MiniZinc is quicker, since there one row can stand for many. */
export const MOST_WITNESSES = 250;

/** The left joins of one search for which both a match and no match are tried. */
const MOST_OPTIONAL = 3;

/** Whether a condition is sure to fail where a left join finds no row for the alias. */
function rejectsNulls(condition: Expr, alias: string): boolean {
  const isOwn = (node: Expr): boolean => node.kind === 'column' && node.alias === alias;
  if (condition.kind === 'or') return condition.operands.every((each) => rejectsNulls(each, alias));
  if (condition.kind === 'and') return condition.operands.some((each) => rejectsNulls(each, alias));
  const atom = condition.kind === 'not' ? condition.operand : condition;
  if (atom.kind === 'isNull') return atom !== condition && isOwn(atom.operand);
  return isOwn(atom) || ((atom.kind === 'compare' || atom.kind === 'like') && children(atom).some(isOwn));
}

/** The sources that have a row in every hit: inner joins, and left joins whose NULLs a condition rejects. */
export function certainSources({ from, where }: Query): Source[] {
  const filters = [where];
  const certain = from.toReversed().filter(({ alias, join, on }) => {
    const isCertain = join === 'inner' || filters.some((filter) => rejectsNulls(filter, alias));
    if (isCertain) filters.push(on);
    return isCertain;
  });
  return certain.reverse();
}

/** The ways in which the left joins can turn out, those with the fewest matches first. */
function shapesOf(query: Query, hits: number): Pick<Witnesses, 'matched' | 'unmatched'>[] {
  const { from, where, distinct } = query;
  const certain = certainSources(query);
  const read = aliasesOf(where);
  for (const source of from.toReversed()) {
    if (hits > 1 && !distinct) read.add(source.alias);
    if (read.has(source.alias) || certain.includes(source))
      for (const alias of aliasesOf(source.on)) read.add(alias);
  }
  const optional = from.filter((source) => read.has(source.alias) && !certain.includes(source));
  return Array.from({ length: 2 ** Math.min(optional.length, MOST_OPTIONAL) }, (_, bits) => {
    const unmatched = optional.filter((_source, at) => ((bits >> Math.min(at, MOST_OPTIONAL - 1)) & 1) === 0);
    const matched = from.filter(
      (source) => certain.includes(source) || (optional.includes(source) && !unmatched.includes(source)),
    );
    return { matched: matched.map((source) => ({ ...source, join: 'inner' as const })), unmatched };
  });
}

type Count = CountRange & Pick<Witnesses, 'guard'>;

function* countsOf(search: Search, allows: (guard: Expr) => boolean): Generator<Count> {
  const { op, value } = search.count;
  const wanted = wantedCount(search);
  if (wanted && op === '!=' && wanted.floor === wanted.ceiling && wanted.floor > 0) {
    yield { least: 0, most: wanted.floor - 1 };
    yield { least: wanted.floor + 1, most: Infinity };
  } else if (wanted) yield countRange(search);
  // One hit comes before none, which would make for a poor test.
  for (let [next, found] = [0, 0]; !wanted && next <= MOST_WITNESSES && found < 3; next++) {
    const hits = next < 2 ? 1 - next : next;
    const guard = compare(integer(hits), op, value);
    if (!allows(guard)) continue;
    found++;
    yield { least: op.startsWith('<') ? 0 : hits, most: op.startsWith('>') ? Infinity : hits, guard };
  }
}

const conjunctKeys = memo(({ where }: Query) => new Set(conjuncts(where).map(expressionKey)));
const joinKey = memo((query: Query) => queryKey({ ...query, where: TRUE }));

/** Whether the other search asks for as many of this one's hits, and for more of each. Its witnesses serve both. */
function isCoveredBy(search: Search, other: Search): boolean {
  const [own, theirs] = [conjunctKeys(search.query), conjunctKeys(other.query)];
  return (
    own.size < theirs.size &&
    countRange(other).least >= countRange(search).least &&
    joinKey(search.query) === joinKey(other.query) &&
    [...own].every((key) => theirs.has(key))
  );
}

/** Some ways to meet a search beside the `others`. `allows` tells whether the inputs can meet a guard. */
export function witnessChoices(
  search: Search,
  allows: (guard: Expr) => boolean,
  others: readonly Search[],
): Witnesses[] {
  const { least: needed } = countRange(search);
  const isCovered = needed > 0 && others.some((other) => isCoveredBy(search, other));
  return [...countsOf(search, allows)]
    .filter(({ least, most }) => least <= Math.min(most, MOST_WITNESSES))
    .map((count) => (isCovered && count.least === needed ? { ...count, least: 0 } : count))
    .flatMap((count) => {
      const shapes = count.least > 0 ? shapesOf(search.query, count.least) : [{ matched: [], unmatched: [] }];
      return shapes.map((shape) => ({ search, ...count, ...shape }));
    });
}
