import { analyze } from '../../analyze/analyze';
import { expressionKey } from '../../analyze/key';
import type { TruthSets } from '../../analyze/truth-set';
import type { ValueSet } from '../../analyze/value-set';
import type { ProblemContext } from '../../minizinc/state-problem';
import { searchesOf, type Search } from '../../model/case';
import { TRUE } from '../../model/expression';
import { entry, memo } from '../../model/memo';
import { referencesIn } from '../../model/references';
import { columnOf, keysOf, tableOf, type Column } from '../../model/schema';
import { isRequired } from '../columns';
import { countRange, type CountRange } from '../counts';
import { hitsKey, type Goal, type GoalPart } from '../goals';
import { fixedValues, capsOf, needsOf, type Cap, type Need, type RowSet } from './extract';
import { certainSteps } from '../presolve/relax';

/** The values that each column may have in a set's rows, and the conditions that this leaves out. */
export interface Shape {
  readonly sets: ReadonlyMap<string, ValueSet>;
  readonly others: readonly string[];
}

/** Something that is true of every state on which a goal holds. Equal facts are one object. */
export type Fact =
  | ({ readonly kind: 'need' } & Need)
  | ({ readonly kind: 'cap' } & Cap)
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

  readonly ofPart: (part: GoalPart) => readonly Fact[] = memo((part) =>
    searchesOf(certainSteps(part.steps)).flatMap((search) => this.ofSearch(search)),
  );
  readonly of: (goal: Goal) => readonly Fact[] = memo((goal) => [
    ...new Set(goal.parts.flatMap(this.ofPart)),
  ]);

  readonly shapeOf: (set: RowSet) => Shape = memo(({ table, conditions }) => {
    const sets = new Map<string, ValueSet>();
    const others: string[] = [];
    for (const condition of conditions) {
      const [reference, another] = referencesIn(condition);
      const column = reference?.kind === 'column' && !another && this.columnOf(table, reference.column);
      const set = column && this.sets.where(column, condition);
      if (set) sets.set(column.name, sets.get(column.name)?.intersect(set) ?? set);
      else others.push(expressionKey(condition));
    }
    return { sets, others };
  });

  constructor(
    readonly context: ProblemContext,
    /** For proofs. */
    private readonly sets: TruthSets,
  ) {}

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
    const other = this.shapeOf(b).sets;
    for (const [column, set] of this.shapeOf(a).sets)
      if (other.get(column)?.intersect(set).isEmpty) return false;
    for (const [join, partner] of a.partners)
      if (!this.mayOverlap(partner, b.partners.get(join) ?? partner)) return false;
    return !a.has.some((join) => b.lacks.includes(join)) && !a.lacks.some((join) => b.has.includes(join));
  }

  /** True if every row of the first set is in the second. */
  isWithin(inner: RowSet, outer: RowSet): boolean {
    const [own, wanted] = [this.shapeOf(inner), this.shapeOf(outer)];
    return (
      wanted.others.every((key) => own.others.includes(key)) &&
      [...wanted.sets].every(([column, set]) =>
        (own.sets.get(column) ?? this.sets.all(this.columnOf(inner.table, column))).isWithin(set),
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
      ...capsOf(search, this.context.schema).map((cap) => this.intern({ kind: 'cap', ...cap }, [cap.most])),
    ];
    if (search.query.from.length === 1 || analyze(search).inputs.size > 0) return facts;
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

  private columnOf(table: string, column: string): Column {
    return columnOf(tableOf(this.context.schema, table), column);
  }
}
