import { entry } from '../../model/memo';
import type { State } from '../../model/state';
import { Conflicts } from '../facts/conflicts';
import type { Goal } from '../goals';
import type { Room } from '../sizes';
import type { Workshop } from '../workshop';

/** One of the plan's states while it is being worked on. */
export interface Seat {
  state: State;
  /** Its group's id in the previous plan. */
  readonly id?: number;
}

export type Ranking = (goal: Goal) => { seat: Seat; clashes: number }[];

/** The states so far. A goal is placed as long as it holds on any of them. */
export class Board {
  seats: Seat[] = [];
  readonly conflicts = new Conflicts();
  /** Where the solver put a goal, or means to. It stays true there; other goals hold where they happen to. */
  readonly pinned = new Map<Goal, Seat>();
  /** Where a goal that has been edited was in the previous plan. */
  readonly former = new Map<Goal, Seat>();
  /** For a goal that counts only in one state. */
  readonly tied = new Map<Goal, Seat>();
  /** For a goal that needs more than the least room. */
  readonly rooms = new Map<Goal, Room>();
  private byTable = new Map<string, Goal[]>();
  private active: readonly Goal[] = [];

  constructor(readonly workshop: Workshop) {}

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

  touching(tables: Iterable<string>): Goal[] {
    return [...new Set([...tables].flatMap((table) => this.byTable.get(table) ?? []))];
  }

  holds(goal: Goal, seat: Seat): boolean {
    return (this.tied.get(goal) ?? seat) === seat && this.workshop.judge.holds(goal, seat.state);
  }

  homesOf(goal: Goal): Seat[] {
    return this.seats.filter((seat) => this.holds(goal, seat));
  }

  /** The state that the goal is pinned to if it holds there, or else the first on which it does. */
  homeOf(goal: Goal): Seat | undefined {
    const pin = this.pinned.get(goal);
    return pin && this.seats.includes(pin) && this.holds(goal, pin)
      ? pin
      : this.seats.find((seat) => this.holds(goal, seat));
  }

  pending(goals: readonly Goal[] = this.active): Goal[] {
    return goals.filter((goal) => !this.homeOf(goal));
  }

  /** The goals that hold on this state and no other. */
  dependentsOf(seat: Seat): Goal[] {
    return this.active.filter(
      (goal) =>
        this.holds(goal, seat) && !this.seats.some((other) => other !== seat && this.holds(goal, other)),
    );
  }

  /** For each goal, the states in order of how few of the goals pinned to them it is known to conflict with. */
  rankSeats(): Ranking {
    const marks = new Map(this.seats.map((seat) => [seat, new Set<object>()]));
    for (const [goal, seat] of this.pinned)
      if (this.holds(goal, seat)) for (const mark of this.conflicts.marksOf(goal)) marks.get(seat)?.add(mark);
    return (goal) => {
      const against = this.conflicts.against(goal);
      const ranked = this.seats.map((seat) => ({
        seat,
        clashes: against.filter((mark) => marks.get(seat)?.has(mark)).length,
      }));
      return ranked
        .filter(({ seat }) => (this.tied.get(goal) ?? seat) === seat)
        .sort((a, b) => a.clashes - b.clashes);
    };
  }

  report(): void {
    this.workshop.report(
      this.active.reduce((sum, goal) => sum + (this.homeOf(goal) ? goal.cases.length : 0), 0),
    );
  }

  /** Returns a function that puts everything back as it is now. */
  checkpoint(): () => void {
    const [seats, states, pinned] = [
      [...this.seats],
      this.seats.map(({ state }) => state),
      new Map(this.pinned),
    ];
    return () => {
      this.seats = seats;
      seats.forEach((seat, at) => (seat.state = states[at] ?? seat.state));
      this.pinned.clear();
      for (const [goal, seat] of pinned) this.pinned.set(goal, seat);
    };
  }
}
