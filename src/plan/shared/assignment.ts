import { entry } from '../../model/memo';
import type { State } from '../../model/state';
import { Conflicts } from '../facts/conflicts';
import type { Goal } from '../goals';
import type { Failure } from '../single-goal';
import type { SearchBounds } from '../table-bounds';
import type { PlannerContext } from '../planner-context';

/** One of the plan's states while it is being worked on. */
export interface CandidateState {
  state: State;
  /** Its group's id in the previous plan. */
  readonly id?: number;
}

export type Ranking = (goal: Goal) => { candidate: CandidateState; clashes: number }[];

/** The states so far. A goal is placed as long as it holds on any of them. */
export class Assignment {
  candidates: CandidateState[] = [];
  readonly conflicts = new Conflicts();
  /** The state that was built for a goal, or that it had in the previous plan. It may hold on others too. */
  readonly pinned = new Map<Goal, CandidateState>();
  /** Where a goal that has been edited was in the previous plan. */
  readonly former = new Map<Goal, CandidateState>();
  /** The bounds within which each goal's own state was found. */
  readonly searchBounds = new Map<Goal, SearchBounds>();
  readonly failures = new Map<Goal, Failure>();
  private byTable = new Map<string, Goal[]>();
  private active: readonly Goal[] = [];

  constructor(readonly planner: PlannerContext) {}

  /** The goals that changes to the states must respect. */
  get goals(): readonly Goal[] {
    return this.active;
  }

  set goals(goals: readonly Goal[]) {
    this.active = goals;
    this.byTable = new Map();
    for (const goal of goals)
      for (const table of goal.tables) entry(this.byTable, table, () => []).push(goal);
  }

  /** Takes goals that get no state out of `goals`. */
  giveUp(failures: ReadonlyMap<Goal, Failure>): void {
    for (const [goal, failure] of failures) this.failures.set(goal, failure);
    if (failures.size > 0) this.goals = this.goals.filter((goal) => !failures.has(goal));
  }

  touching(tables: Iterable<string>): Goal[] {
    return [...new Set([...tables].flatMap((table) => this.byTable.get(table) ?? []))];
  }

  holds(goal: Goal, candidate: CandidateState): boolean {
    return this.planner.checker.holds(goal, candidate.state);
  }

  homesOf(goal: Goal): CandidateState[] {
    return this.candidates.filter((candidate) => this.holds(goal, candidate));
  }

  /** The state that the goal is pinned to if it holds there, or else the first on which it does. */
  homeOf(goal: Goal): CandidateState | undefined {
    const pin = this.pinned.get(goal);
    return pin && this.candidates.includes(pin) && this.holds(goal, pin)
      ? pin
      : this.candidates.find((candidate) => this.holds(goal, candidate));
  }

  pending(goals: readonly Goal[] = this.active): Goal[] {
    return goals.filter((goal) => !this.homeOf(goal));
  }

  /** Whether the goal holds on this state and no other. */
  dependsOn(goal: Goal, candidate: CandidateState): boolean {
    return (
      this.homeOf(goal) === candidate &&
      !this.candidates.some((other) => other !== candidate && this.holds(goal, other))
    );
  }

  /** For each goal, the states in order of how few of the goals pinned to them it is known to conflict with. */
  rankCandidates(): Ranking {
    const marks = new Map(this.candidates.map((candidate) => [candidate, new Set<object>()]));
    for (const [goal, candidate] of this.pinned)
      if (this.holds(goal, candidate))
        for (const mark of this.conflicts.marksOf(goal)) marks.get(candidate)?.add(mark);
    return (goal) => {
      const against = this.conflicts.against(goal);
      const ranked = this.candidates.map((candidate) => ({
        candidate,
        clashes: against.filter((mark) => marks.get(candidate)?.has(mark)).length,
      }));
      return ranked.sort((a, b) => a.clashes - b.clashes);
    };
  }

  report(): void {
    this.planner.report(
      this.active.reduce((sum, goal) => sum + (this.homeOf(goal) ? goal.cases.length : 0), 0),
    );
  }

  /** Returns a function that puts everything back as it is now. */
  checkpoint(): () => void {
    const [candidates, states, pinned] = [
      [...this.candidates],
      this.candidates.map(({ state }) => state),
      new Map(this.pinned),
    ];
    return () => {
      this.candidates = candidates;
      candidates.forEach((candidate, at) => (candidate.state = states[at] ?? candidate.state));
      this.pinned.clear();
      for (const [goal, candidate] of pinned) this.pinned.set(goal, candidate);
    };
  }
}
