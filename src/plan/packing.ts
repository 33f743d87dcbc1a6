import type { PlannedRow, Tie } from '../minizinc/state-problem';
import type { Search } from '../model/case';
import { aliasesOf, conjuncts, nodes, type Expr } from '../model/expression';
import { isToOne } from '../model/joins';
import { entry, groupBy, memo } from '../model/memo';
import type { Source } from '../model/query';
import type { Schema } from '../model/schema';

import { fixedValues } from './facts/extract';
import type { Facts, NeedFact } from './facts/facts';

/** A row that could meet several needs at once. */
export interface PackedRow {
  readonly needs: Set<NeedFact>;
  /** The sources of searches that are to find their one hit here. */
  readonly sources: Source[];
  readonly ties: Map<string, Tie>;
}

/** How a source hangs on an earlier one. */
interface Link {
  readonly from: Source;
  readonly depth: number;
  /** `owned`: each of its rows matches only one row of `from`. `referenced`: the other way round. */
  readonly kind: 'owned' | 'referenced';
  /** The columns of `from` that the join uses. */
  readonly by: string;
}

interface Use {
  readonly need: NeedFact;
  readonly search: Search;
  readonly source?: Source;
  readonly link?: Link;
}

const linksIn = memo((schema: Schema) =>
  memo(({ query: { from: sources } }: Search) => {
    const links = new Map<Source, Link>();
    for (const source of sources) {
      const [from, another] = sources.filter(
        (other) => other !== source && aliasesOf(source.on).has(other.alias),
      );
      if (!from || another || from.join === 'left' || source.join === 'left') continue;
      const follows = (one: Source, other: Source): boolean =>
        isToOne(one, conjuncts(source.on), new Set([other.alias]), schema);
      const kind = follows(from, source) ? 'owned' : follows(source, from) ? 'referenced' : undefined;
      const by = nodes(source.on).flatMap((node) =>
        node.kind === 'column' && node.alias === from.alias ? [node.column] : [],
      );
      if (kind) links.set(source, { from, kind, by: by.join(), depth: 1 + (links.get(from)?.depth ?? 0) });
    }
    return links;
  }),
);

/** The child's columns that a join's condition sets equal to the parent's. */
function tiesOf(child: Source, parent: Source, on: Expr): [string, Tie][] {
  return conjuncts(on).flatMap((each): [string, Tie][] => {
    const sides = each.kind === 'compare' && each.op === '=' ? [each.left, each.right] : [];
    const [own, key] = [child, parent].map(({ alias }) =>
      sides.filter((side) => side.kind === 'column').find((side) => side.alias === alias),
    );
    return own && key ? [[own.column, { source: parent, column: key.column }]] : [];
  });
}

/** Puts needs together on the first `count` rows that can take them, adding rows as it must. */
function pack(
  needs: readonly NeedFact[],
  count: number,
  rows: PackedRow[],
  facts: Facts,
): PackedRow | undefined {
  const taken = rows.filter((row) => needs.every((need) => row.needs.has(need)));
  for (const row of rows) {
    if (taken.length >= count) break;
    if (
      !taken.includes(row) &&
      needs.every((need) => [...row.needs].every((other) => facts.mayOverlap(need, other)))
    )
      taken.push(row);
  }
  while (taken.length < count) {
    const row = { needs: new Set<NeedFact>(), sources: [], ties: new Map<string, Tie>() };
    rows.push(row);
    taken.push(row);
  }
  for (const row of taken) for (const need of needs) row.needs.add(need);
  return taken[0];
}

/** For each table, about the fewest rows that give each search its hits, by first fit along its joins. */
export function packRows(
  searches: readonly { search: Search; hits: number }[],
  facts: Facts,
  rowsFor: (need: NeedFact) => number,
): Map<string, PackedRow[]> {
  const uses = searches.flatMap(({ search, hits }) => {
    const inner = search.query.from.filter(({ join }) => join === 'inner');
    return facts.needs(search, hits).map((need, at): Use => {
      const source = inner[at];
      return { need, search, source, link: source && linksIn(facts.context.schema)(search).get(source) };
    });
  });
  uses.sort(
    (a, b) =>
      (a.link?.depth ?? 0) - (b.link?.depth ?? 0) || b.need.conditions.length - a.need.conditions.length,
  );

  const shared = new Map<string, PackedRow[]>();
  // A row that belongs to one row of another table cannot serve the others.
  const belongings = new Map<PackedRow | undefined, Map<string, PackedRow[]>>();
  const places = new Map<Source | undefined, PackedRow | undefined>();
  const place = (together: readonly Use[], tables: Map<string, PackedRow[]>): void => {
    const needs = [...new Set(together.map(({ need }) => need))];
    const row = pack(
      needs,
      Math.max(...needs.map(rowsFor)),
      entry(tables, needs[0]?.table ?? '', () => []),
      facts,
    );
    for (const { source } of together) places.set(source, row);
  };
  for (const level of groupBy(uses, ({ link }) => link?.depth).values()) {
    for (const [from, hanging] of groupBy(level, ({ link }) => link && places.get(link.from))) {
      for (const use of hanging.filter(({ link }) => link?.kind === 'owned'))
        place(
          [use],
          entry(belongings, from, () => new Map()),
        );
      const others = hanging.filter(({ link }) => link?.kind !== 'owned');
      for (const together of groupBy(others, ({ link, need }) =>
        link ? `${need.table} ${link.by}` : need,
      ).values())
        place(together, shared);
    }
  }

  const plannedRowd = new Set<Source | undefined>();
  for (const { search, source, link } of uses) {
    const isRoot = source === search.query.from[0];
    if (!source || !(isRoot || (link && plannedRowd.has(link.from)))) continue;
    plannedRowd.add(source);
    places.get(source)?.sources.push(source);
    if (!link) continue;
    const [child, parent] = link.kind === 'owned' ? [source, link.from] : [link.from, source];
    for (const [column, tie] of tiesOf(child, parent, source.on))
      entry(places.get(child)?.ties ?? new Map<string, Tie>(), column, () => tie);
  }
  for (const [table, rows] of [...belongings.values()].flatMap((each) => [...each]))
    entry(shared, table, () => []).push(...rows);
  return shared;
}

export function plannedRowsOf(rows: readonly PackedRow[]): PlannedRow[] {
  return rows
    .filter(({ sources }) => sources.length > 0)
    .map(({ needs, sources, ties }) => ({
      sources,
      ties,
      values: fixedValues([...needs].flatMap(({ conditions }) => conditions)),
    }));
}
