import { entry } from '../../model/memo';
import type { BrokenRule } from '../broken-rule';
import type { Rejection } from '../rejection';
import type { Change, Edit, EditableState, RowId } from './editable-state';
import { variantsFor, type LeadIn, type Variant } from './variants';

/** Inserts the row with these cells changed. Gives the rejection, if there is one. */
export type TryRow = (change: Change) => Promise<Rejection | undefined>;

/** Inserts for one row, after which it counts as rejected. */
const MOST_TRIES = 1500;
/** The same for a rule that an earlier search could not settle. */
const MOST_TRIES_AGAIN = 50;
/** How often the search starts afresh on one rule, each time from other values for the rules before it. */
const MOST_VISITS = 3;

export function keyOf(rule: BrokenRule): string {
  return `${rule.content.table} ${rule.title}`;
}

function shareColumns(one: BrokenRule | undefined, other: BrokenRule | undefined): boolean {
  return one?.columns.some((name) => other?.columns.includes(name)) ?? false;
}

/** Finds values that the database takes, one row at a time. What settled a rule is tried first on the next row. */
export class RowSearch {
  private readonly variants = new Map<string, Variant[]>();

  constructor(
    private readonly state: EditableState,
    private readonly unsettled: ReadonlySet<string>,
    private readonly leadIn: LeadIn,
  ) {}

  /**
   * Tries variants of a row until one is inserted, and gives its edit. The database names one broken rule at a time,
   * so a variant that it rejects by another rule is varied in turn. With no success, gives the commonest rejection
   * among the rules on the columns that the search was stuck on.
   */
  async run(id: RowId, rejection: Rejection, tryRow: TryRow, mostLost = 0): Promise<Edit | Rejection> {
    const original = this.state.rowAt(id);
    const tried = new Set<string>();
    const tallies = new Map<string, { readonly rejection: Rejection; count: number; visits: number }>();
    let tries = 0;
    /** The last rule met that shares no column with earlier ones. If it cannot be settled, going back will not help. */
    let independent = rejection.failure.rule;

    const vary = async (
      base: Change,
      cause: Rejection,
      path: readonly BrokenRule[],
    ): Promise<Edit | undefined> => {
      const { rule } = cause.failure;
      if (!rule) return undefined;
      const key = keyOf(rule);
      const tally = entry(tallies, key, () => ({ rejection: cause, count: 0, visits: 0 }));
      tally.count++;
      if (path.some((each) => keyOf(each) === key) || tally.visits++ >= MOST_VISITS) return undefined;
      if (rule.columns.length > 0 && !path.some((each) => shareColumns(each, rule))) independent = rule;
      const began = independent;
      const variants = entry(this.variants, key, () => variantsFor(rule, id.table, this.state, this.leadIn));
      const row = new Map([...original, ...base]);
      const promote = (variant: Variant): number =>
        variants.unshift(...variants.splice(variants.indexOf(variant), 1));
      // A function may have failed on the very value that was tried, as on the root of -1. Such changes come last.
      const doubtful: { variant: Variant; change: Change; next: Rejection }[] = [];
      for (const variant of variants.slice()) {
        if (independent !== began) return undefined;
        const cells = [...new Map([...base, ...(variant(row, id.index) ?? [])])];
        const change = new Map(cells.filter(([name, value]) => value !== original.get(name)));
        const spelled = JSON.stringify(
          [...change].map(([name, value]) => JSON.stringify([name, value?.toString()])).sort(),
        );
        if (change.size === 0 || tried.has(spelled)) continue;
        tried.add(spelled);
        const edit = this.state.editFor(id, change, mostLost);
        if (!edit) continue;
        if (++tries > (this.unsettled.has(key) ? MOST_TRIES_AGAIN : MOST_TRIES)) return undefined;
        const next = await tryRow(change);
        const failed = next?.failure.rule;
        const isOwnFault = failed?.kind === 'value' && shareColumns(failed, rule);
        if (next && isOwnFault && rule.kind !== 'value') {
          doubtful.push({ variant, change, next });
          continue;
        }
        const found = next ? await vary(change, next, [...path, rule]) : edit;
        if (!found) continue;
        promote(variant);
        return found;
      }
      for (const { variant, change, next } of doubtful) {
        if (independent !== began) return undefined;
        const found = await vary(change, next, [...path, rule]);
        if (!found) continue;
        promote(variant);
        return found;
      }
      return undefined;
    };

    const found = await vary(new Map(), rejection, []);
    const related = [...tallies.values()].filter(({ rejection: { failure } }) =>
      shareColumns(failure.rule, independent),
    );
    return found ?? related.sort((a, b) => b.count - a.count)[0]?.rejection ?? rejection;
  }
}
