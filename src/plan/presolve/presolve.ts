import { TruthSets } from '../../analyze/truth-set';
import type { ProblemContext, Part } from '../../minizinc/state-problem';
import { isEncodable } from '../../analyze/encodable';
import { isNested, searchesOf, type Step } from '../../model/case';
import type { Expr } from '../../model/expression';
import { memo } from '../../model/memo';
import { columnOf } from '../../model/schema';
import { emptyState, rowsOf } from '../../model/state';
import { countRange, wantedCount } from '../counts';
import type { Tableau, TableauRow } from './tableau';
import { TableauBuilder } from './tableau-builder';
import { certainSources, witnessChoices, type Witnesses } from './witnesses';

/** The combinations of `Witnesses` that are tried for one goal. Nearly all goals have just one. */
const MOST_TABLEAUX = 16;

/** Where MiniZinc cannot take over, more hits than this are made by copying a row, and not one by one. */
const MOST_LISTED_HITS = 12;

/** What can be concluded from steps before any search, by narrowing sets of values. */
export class Presolver {
  readonly stateSets: TruthSets;
  readonly proofSets: TruthSets;

  /** Alternative ways to meet the steps. There may be other ways, so an empty list proves nothing. */
  readonly tableauxOf: (part: Part) => readonly Tableau[] = memo((part) => {
    const allows = (guard: Expr): boolean => !!this.withGuards(part).require(guard).build();
    let combinations: Witnesses[][] = [[]];
    const isOpen = (step: Step): boolean =>
      step.kind === 'search' &&
      !isEncodable(part) &&
      (!wantedCount(step) || countRange(step).least > MOST_LISTED_HITS);
    const nested = part.steps.filter((step) => isNested(step) || isOpen(step));
    const searches = searchesOf(part.steps.filter((step) => !nested.includes(step)));
    for (const search of searches) {
      combinations = witnessChoices(search, allows, searches)
        .flatMap((choice) => combinations.map((earlier) => [...earlier, choice]))
        .slice(0, MOST_TABLEAUX);
    }
    return combinations.flatMap((choices) => {
      const builder = this.withGuards(part);
      for (const choice of choices) builder.addWitnesses(choice);
      for (const step of nested) builder.addNested(step);
      return builder.build() ?? [];
    });
  });

  constructor(private readonly context: ProblemContext) {
    this.stateSets = new TruthSets(context.setting, 'state');
    this.proofSets = new TruthSets(context.setting, 'proof');
  }

  /**
   * True if no state meets the steps of all the parts. Any state that does has inputs that meet the guards, and one hit
   * of each search that needs some, with a row for each of its `certainSources`. Such a row of a kept table is one of
   * the kept rows. So it is a proof if even those cannot exist.
   */
  disproves(parts: readonly Part[]): boolean {
    const builder = new TableauBuilder(this.context.schema, this.proofSets);
    for (const part of parts) {
      builder.addGuards(part);
      for (const search of searchesOf(part.steps).filter((each) => countRange(each).least > 0))
        builder.addWitnesses({
          search,
          least: 1,
          most: Infinity,
          matched: certainSources(search.query),
          unmatched: [],
        });
    }
    const kept = emptyState(this.context.schema);
    const isMissing = ({ table, cells }: TableauRow): boolean =>
      !!table.kept &&
      !rowsOf(kept, table.name).some((row) =>
        // A kept row need not obey its columns' rules, and nothing is known of a value that does not.
        [...cells].every(([column, { set }]) => {
          const value = row.get(column) ?? null;
          return set.has(value) || !this.proofSets.all(columnOf(table, column)).has(value);
        }),
      );
    return builder.build()?.rows.some(isMissing) ?? true;
  }

  /** Whether a tableau stands for all the steps with new rows alone. `disproves` is then not worth asking. */
  isPlainlyConsistent(part: Part): boolean {
    return this.tableauxOf(part).some(
      ({ rows, nested }) => nested.length === 0 && rows.every(({ table }) => !table.kept),
    );
  }

  private withGuards(part: Part): TableauBuilder {
    return new TableauBuilder(this.context.schema, this.stateSets).addGuards(part);
  }
}
