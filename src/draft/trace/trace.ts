import type { DataSource, EntityMetadata } from 'typeorm';
import type { ColumnMetadata } from '../../read/entities/entities';
import { callContext, type Attempt } from '../../testing/isolation/call-context';
import { variableName } from '../names';
import { keyOf, termsOf, type Guard, type Query, type Search, type Step, type DraftTerm } from '../path';
import { branchFeature } from './sites';
import type { Traced } from './traced';

/** Steps that should lead a run another way at one site. */
export interface Turn {
  readonly site: number;
  readonly outcome: string;
  readonly steps: readonly Step[];
  /** It only moves a value onto its threshold. */
  readonly isEdge?: boolean;
}

export interface Assignment {
  readonly column: ColumnMetadata;
  readonly value: Traced;
  /** Given if the database adds the value to the old one, or takes it away. */
  readonly op?: '+' | '-';
}

/** What the application has handed to TypeORM for one row, or for the rows that a filter finds. */
export interface Write {
  readonly entity: EntityMetadata;
  readonly values: readonly Assignment[];
  /** The row of the path that it is to, if that is known. */
  row?: DraftTerm;
  /** Its filter is no condition of the path, so the rows that it touches depend on the plan. */
  readonly isOpenEnded?: boolean;
}

/** A longer path comes from a loop over many rows, and would make no readable case. */
const MOST_STEPS = 60;
const MOST_ROWS = 100;

/** What one run of the application has asked of the rows and of its arguments. */
export class Trace implements Attempt {
  ended = false;
  readonly steps: Step[] = [];
  readonly turns: Turn[] = [];
  /** What happened at each site. A turn is worth taking if no run has had its outcome. */
  readonly outcomes = new Set<string>();
  /** What is worth a test: the branches taken, the thresholds met, and what searches gave. */
  readonly features = new Set<string>();
  readonly writes: Write[] = [];
  /** The branch that stands for the start of the first function that was called. */
  entry: string | undefined;
  /** The sites of the queries whose results are no condition of the path. */
  readonly unfollowedSites = new Set<number>();
  /** The sites that compare with a part of today's date or of the time of day. */
  readonly calendarSites = new Set<number>();
  /** Why the run says nothing of the application: it was stopped, or a connection was refused. */
  fault: string | undefined;
  hasTimedOut = false;
  /** The inputs that were given to `new Date`. */
  readonly parsedAsTimes = new Set<string>();

  constructor(
    readonly title: string,
    readonly dataSource: DataSource,
    readonly deadline: number,
  ) {}

  /** The run that the calling code belongs to. */
  static current(): Trace | undefined {
    const { attempt } = callContext();
    return attempt instanceof Trace ? attempt : undefined;
  }

  /** A statement that the database rejects shows a wrong guess of ours, or a bug. Neither is behaviour to keep. */
  noteFailure(error: unknown): void {
    if (error instanceof Error && error.name === 'QueryFailedError')
      this.fault ??= `the database rejected a query: ${error.message}`;
  }

  timeOut(): Error {
    this.hasTimedOut = true;
    return new Error((this.fault ??= 'it did not finish in time'));
  }

  branch(site: number, side: boolean): void {
    this.entry ??= branchFeature(site, side);
    this.note(branchFeature(site, side));
  }

  writesTo({ tablePath }: EntityMetadata): Write[] {
    return this.writes.filter(({ entity }) => entity.tablePath === tablePath);
  }

  note(feature: string): void {
    this.outcomes.add(feature);
    this.features.add(feature);
  }

  /** Offers `step` in place of the one that is recorded next. */
  offer(site: number, outcome: string, step: Step, isEdge = false): void {
    if (this.steps.length < MOST_STEPS)
      this.turns.push({ site, outcome, steps: [...this.steps, step], isEdge });
  }

  /** Offers the path so far, with another length for one of its lists. */
  offerLength(site: number, outcome: string, name: string, length: number): void {
    if (length < 0 || length > MOST_ROWS || !Number.isInteger(length)) return;
    const readsLostItem = (step: Step): boolean =>
      termsOf(step).some(
        (term) =>
          term.kind === 'member' &&
          term.of.kind === 'result' &&
          term.of.name === name &&
          Number(term.key) >= length,
      );
    const end = this.steps.findIndex(readsLostItem);
    const steps = this.steps.slice(0, end < 0 ? undefined : end);
    this.turns.push({
      site,
      outcome,
      steps: steps.map((step) => (step.kind === 'search' && step.name === name ? { ...step, length } : step)),
    });
  }

  guard(guard: Guard): void {
    if (this.steps.length < MOST_STEPS && !this.steps.some((step) => keyOf(step) === keyOf(guard)))
      this.steps.push(guard);
  }

  /** The search that has been recorded for this query with one of the verbs. */
  searched(query: Query, verbs: readonly string[], column?: string): Search | undefined {
    return this.searches().find(
      (step) => verbs.includes(step.verb) && step.column === column && keyOf(step.query) === keyOf(query),
    );
  }

  /** A search with a name that no step has yet. */
  named(noun: string, search: Omit<Search, 'kind' | 'name'>): Search {
    const name = variableName(noun, new Set(this.searches().map((step) => step.name)));
    return { kind: 'search', name, ...search };
  }

  get isFull(): boolean {
    return this.steps.length >= MOST_STEPS;
  }

  searches(): Search[] {
    return this.steps.filter((step) => step.kind === 'search');
  }
}
