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

/** Whether other values for the rule's columns could get a row past the obstacle. One with no columns may read any. */
function mayAvoid(rule: BrokenRule, obstacle: BrokenRule): boolean {
  return obstacle.columns.length === 0 || shareColumns(rule, obstacle);
}

/** A variant that was sent to the database, and the rejection that it met. */
interface Attempt {
  readonly variant: Variant;
  readonly change: Change;
  readonly edit: Edit;
  readonly next: Rejection | undefined;
}

/** The rules that, between them, rejected every variant. */
type Conflict = ReadonlySet<BrokenRule>;

/** What the search of one row has seen of a rule. */
interface Tally {
  readonly rejection: Rejection;
  count: number;
  visits: number;
  /** The conflict on other columns that ended the search after this rule was settled. */
  beyond?: Conflict;
}

const isConflict = (outcome: Edit | Conflict): outcome is Conflict => outcome instanceof Set;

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
   * among the rules that the search was stuck on.
   */
  async run(id: RowId, rejection: Rejection, tryRow: TryRow, mostLost = 0): Promise<Edit | Rejection> {
    const original = this.state.rowAt(id);
    const tried = new Set<string>();
    const tallies = new Map<string, Tally>();
    let tries = 0;

    // This is backjumping: a search that is stuck goes back to the last rule that reads a column of the conflict.
    const vary = async (
      base: Change,
      cause: Rejection,
      path: readonly BrokenRule[],
    ): Promise<Edit | Conflict> => {
      const { rule } = cause.failure;
      if (!rule) return new Set();
      const key = keyOf(rule);
      const tally = entry(tallies, key, (): Tally => ({ rejection: cause, count: 0, visits: 0 }));
      tally.count++;
      const conflict = new Set([tally.rejection.failure.rule ?? rule]);
      if (path.some((each) => keyOf(each) === key)) return conflict;
      if (tally.visits++ >= MOST_VISITS) return tally.beyond ?? conflict;
      const variants = entry(this.variants, key, () => variantsFor(rule, id.table, this.state, this.leadIn));
      const row = new Map([...original, ...base]);
      /** Goes on from a variant that was tried. Undefined if the next variant may do better. */
      const follow = async ({
        variant,
        change,
        edit,
        next,
      }: Attempt): Promise<Edit | Conflict | undefined> => {
        const outcome = next ? await vary(change, next, [...path, rule]) : edit;
        if (!isConflict(outcome)) {
          variants.unshift(...variants.splice(variants.indexOf(variant), 1));
          return outcome;
        }
        if (outcome.size > 0 && ![...outcome].some((each) => mayAvoid(rule, each))) {
          tally.beyond = outcome;
          return outcome;
        }
        for (const each of outcome) conflict.add(each);
        return undefined;
      };
      // A function may have failed on the very value that was tried, as on the root of -1. Such changes come last.
      const doubtful: Attempt[] = [];
      for (const variant of variants.slice()) {
        const cells = [...new Map([...base, ...(variant(row, id.index) ?? [])])];
        const change = new Map(cells.filter(([name, value]) => value !== original.get(name)));
        const spelled = JSON.stringify(
          [...change].map(([name, value]) => JSON.stringify([name, value?.toString()])).sort(),
        );
        if (change.size === 0 || tried.has(spelled)) continue;
        tried.add(spelled);
        const edit = this.state.editFor(id, change, mostLost);
        if (!edit) continue;
        if (++tries > (this.unsettled.has(key) ? MOST_TRIES_AGAIN : MOST_TRIES))
          return tally.beyond ?? conflict;
        const next = await tryRow(change);
        const failed = next?.failure.rule;
        const isOwnFault = failed?.kind === 'value' && shareColumns(failed, rule);
        const attempt = { variant, change, edit, next };
        if (isOwnFault && rule.kind !== 'value') {
          doubtful.push(attempt);
          continue;
        }
        const outcome = await follow(attempt);
        if (outcome) return outcome;
      }
      for (const attempt of doubtful) {
        const outcome = await follow(attempt);
        if (outcome) return outcome;
      }
      return conflict;
    };

    const outcome = await vary(new Map(), rejection, []);
    if (!isConflict(outcome)) return outcome;
    const related = [...outcome].flatMap((rule) =>
      rule.columns.length > 0 ? (tallies.get(keyOf(rule)) ?? []) : [],
    );
    return related.sort((a, b) => b.count - a.count)[0]?.rejection ?? rejection;
  }
}
