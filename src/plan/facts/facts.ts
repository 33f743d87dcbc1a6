import type { Context } from '../../minizinc/state-problem';
import { searchesOf, type Search } from '../../model/case';
import { nodes, TRUE, type Expr } from '../../model/expression';
import { entry, memo } from '../../model/memo';
import { columnOf, keysOf, tableOf } from '../../model/schema';
import { isRequired } from '../columns';
import { countRange, type CountRange } from '../counts';
import { expressionKey, hitsKey, inputNames, type Goal, type GoalPart } from '../goals';
import { fixedValues, limitsOf, needsOf, type Limit, type Need, type RowSet } from './extract';
import { ColumnMasks, isSimple } from './masks';

/** The values that each column may have in a set's rows, and the conditions that this leaves out. */
export interface Shape {
  readonly masks: ReadonlyMap<string, bigint>;
  readonly others: readonly string[];
}

/** Something that is true of every state on which a goal holds. Equal facts are one object. */
export type Fact =
  | ({ readonly kind: 'need' } & Need)
  | ({ readonly kind: 'limit' } & Limit)
  /** The count of a join with no inputs. */
  | ({ readonly kind: 'tally'; readonly hits: string } & CountRange);

export type NeedFact = Extract<Fact, { kind: 'need' }>;

function needKey({ conditions, has, lacks, partners }: Need): unknown[] {
  return [
    conditions.map(expressionKey).sort(),
    has,
    lacks,
    [...partners].map(([join, partner]) => [join, needKey(partner)]),
  ];
}

/** What can be seen in goals without solving them. */
export class Facts {
  private readonly interned = new Map<string, Fact>();
  private readonly knownNeeds = memo((_search: Search) => new Map<number, NeedFact[]>());
  private readonly conditions = new Map<string, Map<string, Expr[]>>();
  private readonly masks = new Map<Expr[], ColumnMasks>();

  readonly ofPart: (part: GoalPart) => readonly Fact[] = memo((part) =>
    searchesOf(part.steps).flatMap((search) => this.ofSearch(search)),
  );
  readonly of: (goal: Goal) => readonly Fact[] = memo((goal) => [
    ...new Set(goal.parts.flatMap(this.ofPart)),
  ]);

  readonly shapeOf: (set: RowSet) => Shape = memo(({ table, conditions }) => {
    const masks = new Map<string, bigint>();
    const others: string[] = [];
    for (const condition of conditions) {
      const column = this.simpleColumn(table, condition);
      if (column === undefined) others.push(expressionKey(condition));
      else masks.set(column, (masks.get(column) ?? -1n) & this.masksFor(table, column).of(condition));
    }
    return { masks, others };
  });

  /** Proofs may rest only on these goals, or on goals made of their steps: their constants are the samples. */
  constructor(
    readonly context: Context,
    goals: readonly Goal[],
  ) {
    for (const fact of new Set(goals.flatMap(this.of))) {
      if (fact.kind === 'tally') continue;
      for (const condition of fact.conditions) {
        const column = this.simpleColumn(fact.table, condition);
        if (column !== undefined) this.conditionsOn(fact.table, column).push(condition);
      }
    }
  }

  /** Names the one row that a need can be about, for each key that it fixes to constants. */
  pinsOf({ table, conditions }: Need): string[] {
    const fixed = fixedValues(conditions);
    return keysOf(tableOf(this.context.schema, table))
      .filter(({ columns, where }) => !where && columns.every((name) => fixed.has(name)))
      .map(({ columns }) =>
        JSON.stringify([table, columns, columns.map((name) => expressionKey(fixed.get(name) ?? TRUE))]),
      );
  }

  /** False if no row is in both sets. */
  mayOverlap(a: Need, b: Need): boolean {
    const other = this.shapeOf(b).masks;
    for (const [column, mask] of this.shapeOf(a).masks)
      if ((mask & (other.get(column) ?? -1n)) === 0n) return false;
    for (const [join, partner] of a.partners)
      if (!this.mayOverlap(partner, b.partners.get(join) ?? partner)) return false;
    return !a.has.some((join) => b.lacks.includes(join)) && !a.lacks.some((join) => b.has.includes(join));
  }

  /** True if every row of the first set is in the second. */
  isWithin(inner: RowSet, outer: RowSet): boolean {
    const [own, wanted] = [this.shapeOf(inner), this.shapeOf(outer)];
    return (
      wanted.others.every((key) => own.others.includes(key)) &&
      [...wanted.masks].every(
        ([column, mask]) =>
          ((own.masks.get(column) ?? this.masksFor(inner.table, column).all) & ~mask) === 0n,
      )
    );
  }

  /** The needs of a search that has this many hits, with a row in each table that they require a parent in. */
  needs(search: Search, hits: number): NeedFact[] {
    return entry(this.knownNeeds(search), hits, () => this.findNeeds(search, hits));
  }

  private findNeeds(search: Search, hits: number): NeedFact[] {
    const { schema } = this.context;
    const needs = needsOf(search, hits, schema);
    const seen = new Set(needs.map(({ table }) => table));
    for (const { table: name } of needs) {
      const table = tableOf(schema, name);
      for (const key of table.foreignKeys) {
        if (seen.has(key.table) || !isRequired(table, key)) continue;
        seen.add(key.table);
        needs.push({ table: key.table, conditions: [], least: 1, has: [], lacks: [], partners: new Map() });
      }
    }
    return needs.map((need) => this.intern({ kind: 'need', ...need }, [need.least, needKey(need)]));
  }

  private ofSearch(search: Search): Fact[] {
    const range = countRange(search);
    const facts: Fact[] = [
      ...this.needs(search, range.least),
      ...limitsOf(search, this.context.schema).map((limit) =>
        this.intern({ kind: 'limit', ...limit }, [limit.most]),
      ),
    ];
    if (search.query.from.length === 1 || inputNames(search).size > 0) return facts;
    return [
      ...facts,
      this.intern({ kind: 'tally', hits: hitsKey(search), ...range }, [range.least, range.most]),
    ];
  }

  private intern<Kind extends Fact>(fact: Kind, details: unknown[]): Kind {
    const subject =
      fact.kind === 'tally' ? fact.hits : [fact.table, fact.conditions.map(expressionKey).sort()];
    return entry(this.interned, JSON.stringify([fact.kind, subject, details]), () => fact) as Kind;
  }

  private simpleColumn(table: string, condition: Expr): string | undefined {
    const [column, another] = new Set(
      nodes(condition).flatMap((node) => (node.kind === 'column' ? [node.column] : [])),
    );
    if (column === undefined || another !== undefined) return undefined;
    return isSimple(condition, columnOf(tableOf(this.context.schema, table), column)) ? column : undefined;
  }

  private conditionsOn(table: string, column: string): Expr[] {
    return entry(
      entry(this.conditions, table, () => new Map<string, Expr[]>()),
      column,
      () => [],
    );
  }

  private masksFor(table: string, name: string): ColumnMasks {
    const { schema, setting } = this.context;
    const conditions = this.conditionsOn(table, name);
    return entry(
      this.masks,
      conditions,
      () =>
        new ColumnMasks(table, columnOf(tableOf(schema, table), name), conditions, {
          ...setting,
          mode: 'strict',
        }),
    );
  }
}
