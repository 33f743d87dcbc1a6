import type { Allowance } from '../../minizinc/budget';
import { entry } from '../../model/memo';
import { tablesNeededBy } from '../columns';
import type { Goal } from '../goals';
import { usualSteps } from './embedding';
import type { ConstructionContext, Embedding, StateBuilder } from './state-builder';
import type { Conflicts } from '../facts/conflicts';

/**
 * The steps to spend on one state where success would only save rows: while the allowance lasts, and once it is spent.
 * In query-tangled, a success takes three on average.
 */
const SAVING_STEPS = { afforded: 25, spent: 8 };

interface EmbeddedGoal {
  readonly builder: StateBuilder;
  readonly embedding: Embedding;
}

/** Which goals the states under construction hold. Every change can be undone through the trail. */
export class Construction {
  readonly places = new Map<Goal, EmbeddedGoal>();
  private readonly byTable = new Map<string, Set<Goal>>();

  /** When each goal was first placed. */
  private readonly order = new Map<Goal, number>();

  /** The goals that have been placed with each mark of a conflict. */
  private readonly byMark = new Map<object, Set<Goal>>();

  constructor(
    readonly context: ConstructionContext,
    private readonly conflicts: Conflicts,
    private readonly allowance: Allowance,
  ) {}

  /** The share of the allowance that one goal may spend on one state. */
  get affordedSteps(): number {
    return this.allowance.left / 4;
  }

  /**
   * Places the goal on the first of the states where it needs the fewest new rows. One state may take the afforded
   * steps, or half of the goal's usual steps if those are more. `isLastResort` lifts that limit.
   */
  place(goal: Goal, offered: readonly StateBuilder[], isLastResort = false): boolean {
    const usual = isLastResort ? Infinity : usualSteps(goal, this.context.presolver);
    const rivals = this.conflicts.against(goal).flatMap((mark) => [...(this.byMark.get(mark) ?? [])]);
    const taken = new Set(rivals.map((rival) => this.places.get(rival)?.builder));
    const builders = offered.filter((builder) => !taken.has(builder));
    if (builders.some((builder) => this.placeOn(goal, builder, 0, this.savingSteps))) return true;
    let [best, limit] = [undefined as StateBuilder | undefined, Infinity];
    let bestLimit = limit;
    for (const builder of builders) {
      if (limit <= 0) break;
      const before = builder.size;
      const isKept = this.context.trail.attempt(() => {
        const steps = best ? this.savingSteps : Math.max(usual / 2, this.affordedSteps);
        if (!this.placeOn(goal, builder, limit, steps)) return false;
        [best, bestLimit, limit] = [builder, limit, builder.size - before - 1];
        return limit <= 0 || builder === builders.at(-1);
      });
      if (isKept) return true;
    }
    return !!best && this.placeOn(goal, best, bestLimit);
  }

  /** Places a goal that fits nowhere, by taking the goals that share its tables off a state, and placing them again. */
  placeByEviction(goal: Goal, builders: readonly StateBuilder[]): boolean {
    const limit = this.context.steps + this.allowance.left / 2;
    /** With `isFirst`, a goal that was evicted may evict others in turn. */
    const force = (forced: Goal, isFirst: boolean): boolean => {
      const neighbours = this.touching(this.tablesOf([forced]));
      return builders
        .map((builder) => ({
          builder,
          evicted: neighbours.filter((each) => this.places.get(each)?.builder === builder),
        }))
        .filter(({ evicted }) => evicted.length > 0)
        .sort((a, b) => a.evicted.length - b.evicted.length)
        .some(
          ({ builder, evicted }) =>
            this.context.steps < limit &&
            this.context.trail.attempt(() => {
              this.retract(evicted, builder);
              builder.removeUnclaimed(this.tablesOf([forced, ...evicted]));
              return (
                this.place(forced, [builder]) &&
                evicted.every(
                  (each) =>
                    this.context.steps < limit &&
                    (this.place(each, builders) || (isFirst && force(each, false))),
                )
              );
            }),
        );
    };
    return force(goal, true);
  }

  private get savingSteps(): number {
    return this.allowance.left > 0 ? SAVING_STEPS.afforded : SAVING_STEPS.spent;
  }

  private tablesOf(goals: readonly Goal[]): string[] {
    return [...tablesNeededBy(goals, this.context.schema)].sort();
  }

  /** The placed goals that search any of the tables, in the order in which they were first placed. */
  private touching(tables: readonly string[]): Goal[] {
    const goals = new Set(tables.flatMap((table) => [...(this.byTable.get(table) ?? [])]));
    const rank = (goal: Goal): number => this.order.get(goal) ?? Infinity;
    return [...goals].filter((goal) => this.places.has(goal)).sort((a, b) => rank(a) - rank(b));
  }

  private retract(goals: readonly Goal[], builder: StateBuilder): void {
    for (const goal of goals) {
      const place = this.places.get(goal);
      if (place) builder.retract(place.embedding);
      this.context.trail.put(this.places, goal, undefined);
    }
  }

  private placeOn(goal: Goal, builder: StateBuilder, mostNewRows: number, mostSteps?: number): boolean {
    const before = this.context.steps;
    const embedding = builder.embed(goal, mostNewRows, mostSteps);
    const isNeeded = !!embedding && !this.order.has(goal);
    this.allowance.left += (isNeeded ? 1 : -1) * (this.context.steps - before);
    if (!embedding) return false;
    this.context.trail.put(this.places, goal, { builder, embedding });
    entry(this.order, goal, () => this.order.size);
    for (const table of goal.tables) entry(this.byTable, table, () => new Set()).add(goal);
    for (const mark of this.conflicts.marksOf(goal)) entry(this.byMark, mark, () => new Set()).add(goal);
    return true;
  }
}
