import type { ScenarioClass } from '../../decorators/scenario';
import { fullestChoices, leavesOf, shapesIn } from './arguments';
import { givenRows, type Caller } from './call';
import { scenarioFile } from './code/scenario-file';
import type { Spelling } from './code/terms';
import { keyOf, onEdges, type Path } from './path';
import type { Method } from './services';
import { branchesAround, type Branch } from './trace/sites';
import type { Trace, Turn } from './trace/trace';
import type { DraftTrial, Unrunnable, Workbench } from './workbench';

/** A path that the real code follows when it is run on the path's own state. */
export interface Example {
  readonly path: Path;
  readonly features: ReadonlySet<string>;
}

interface Candidate {
  readonly path: Path;
  /** The turn that it is to take. */
  readonly aim?: Omit<Turn, 'steps'>;
  /** It is the record of a run, and is run to see that it leads the same way. */
  readonly repeats?: Path;
  readonly isRetry?: boolean;
}

/** Why a turn was not taken. */
export interface Obstacle {
  readonly site: number | undefined;
  readonly failure: string;
  readonly isDead: boolean;
  /** A case was found, and did not hold. */
  readonly isDrop?: boolean;
}

/** A turn may be impossible after one beginning and possible after another. */
const TRIES = 6;
const MOST_RUNS = 400;
const MOST_SPARE_RUNS = 80;
const ROUND = 40;
const VARIATIONS_IN_A_ROUND = 10;
const MOST_HANGS = 2;

/** Searches for the paths of one method. Each round runs what the runs before it have left untried. */
export class Exploration {
  readonly examples: Example[] = [];
  readonly obstacles: Obstacle[] = [];
  /** The features of every run, also of those that make no example. */
  readonly reached = new Set<string>();
  /** What the runs have in the fields of `Trace` with these names. */
  entry: string | undefined;
  readonly unfollowedSites = new Set<number>();
  readonly calendarSites = new Set<number>();
  /** The names of the entities that any run has written to. */
  readonly written = new Set<string>();
  /** The outcomes of all runs, and of those that ended well. */
  private readonly seen = new Set<string>();
  private readonly outcomes = new Set<string>();
  private readonly exemplified = new Set<string>();
  private readonly tried = new Set<string>();
  private readonly tries = new Map<string, number>();
  private waiting: Candidate[] = [];
  /** These change an argument's form and aim at nothing, so they wait for the others. */
  private readonly variations: Candidate[] = [];
  /** Turns whose outcome another path has had. A branch may need two outcomes together, so they come last. */
  private readonly spare: Candidate[] = [];
  private spareRuns = MOST_SPARE_RUNS;
  private hangs = 0;

  constructor(readonly method: Method) {
    this.start();
  }

  /** Begins with the fewest arguments, and with all of them. */
  private start(): void {
    const { method } = this;
    for (const known of [this.seen, this.outcomes, this.exemplified, this.tried, this.tries]) known.clear();
    for (const list of [this.examples, this.obstacles, this.variations, this.spare]) list.length = 0;
    const starts = [{}, Object.fromEntries(method.parameters.flatMap(fullestChoices))];
    this.waiting = starts.map((choices) => ({ path: { choices, steps: givenRows(method, choices) } }));
  }

  /** Turns the strings that the run has parsed as dates into inputs of that type. False if there is no new one. */
  private learnTimes({ parsedAsTimes }: Trace): boolean {
    const inputs = this.method.parameters.flatMap(leavesOf).filter((leaf) => leaf.kind === 'input');
    const learnt = inputs.filter(
      ({ name, type, decorators, isTimeAsText }) =>
        parsedAsTimes.has(name) && type === 'string' && decorators.length === 0 && !isTimeAsText,
    );
    for (const input of learnt) input.isTimeAsText = true;
    return learnt.length > 0;
  }

  /** Ends the search if these runs of the project's tests take every branch that follows the method's start. */
  endIfTested(runs: readonly ReadonlySet<string>[]): void {
    const fromStart = (features: string[]): string[] => features.slice(features.indexOf(this.entry ?? ''));
    const own = runs.filter((run) => run.has(this.entry ?? '')).flatMap((run) => fromStart([...run]));
    const branches = branchesAround(new Set([...own, ...this.reached]));
    if (own.length === 0 || !branches.every(({ feature }) => runs.some((run) => run.has(feature)))) return;
    for (const feature of own) this.reached.add(feature);
    for (const list of [this.waiting, this.variations, this.spare]) list.length = 0;
  }

  get isUnfinished(): boolean {
    return this.waiting.length + this.variations.length > 0;
  }

  /** The last round only repeats runs, which turns them into examples. */
  nextRound(isLast: boolean): Candidate[] {
    if (isLast) return this.take(() => (this.waiting[0]?.repeats ? this.waiting.shift() : undefined));
    const round = this.take(() => this.waiting.shift());
    round.push(...this.take(() => this.variations.shift(), VARIATIONS_IN_A_ROUND - round.length));
    const isWanting = ({ site, feature }: Branch): boolean =>
      site.kind !== 'catch' && !this.reached.has(feature);
    if (round.length > 0 || !branchesAround(this.reached).some(isWanting)) return round;
    return this.take(() => (this.spareRuns-- > 0 ? this.spare.shift() : undefined));
  }

  private take(next: () => Candidate | undefined, most = ROUND): Candidate[] {
    const round: Candidate[] = [];
    const later: Candidate[] = [];
    while (round.length < most && this.tried.size < MOST_RUNS && this.hangs < MOST_HANGS) {
      const candidate = next();
      if (!candidate) break;
      const { aim, path, repeats, isRetry } = candidate;
      const key = `${keyOf(path)} ${repeats !== undefined} ${isRetry}`;
      if (this.tried.has(key)) continue;
      const tries = (aim && this.tries.get(aim.outcome)) ?? 0;
      if (aim && (this.outcomes.has(aim.outcome) || tries >= TRIES)) {
        if (!aim.isEdge) this.spare.push({ path });
      } else if (aim && round.some((other) => other.aim?.outcome === aim.outcome)) {
        later.push(candidate);
      } else {
        if (aim) this.tries.set(aim.outcome, tries + 1);
        this.tried.add(key);
        round.push(candidate);
      }
    }
    this.waiting.push(...later);
    return round;
  }

  failed(candidate: Candidate, { failure, isDead = false, isCutShort }: Unrunnable): void {
    if (isCutShort && !candidate.isRetry) this.waiting.unshift({ ...candidate, isRetry: true });
    else this.obstacles.push({ site: candidate.aim?.site, failure, isDead });
  }

  private gather(trace: Trace): void {
    this.entry ??= trace.entry;
    for (const feature of trace.features) this.reached.add(feature);
    for (const site of trace.unfollowedSites) this.unfollowedSites.add(site);
    for (const site of trace.calendarSites) this.calendarSites.add(site);
    for (const { entity } of trace.writes) this.written.add(entity.name);
  }

  ran(candidate: Candidate, trace: Trace): void {
    // The paths so far have guards that take such an input for text.
    if (this.learnTimes(trace)) return this.start();
    const { choices } = candidate.path;
    const path = { choices, steps: trace.steps };
    const isNew = [...trace.outcomes].some((outcome) => !this.seen.has(outcome));
    for (const outcome of trace.outcomes) this.seen.add(outcome);
    if (trace.fault === undefined) for (const outcome of trace.outcomes) this.outcomes.add(outcome);
    this.gather(trace);
    for (const { steps, ...aim } of trace.turns) this.waiting.push({ path: { choices, steps }, aim });
    if (isNew || (trace.fault === undefined && this.examples.length === 0))
      this.variations.push(...this.variationsOf(path));
    if (trace.fault !== undefined) this.failed({ path }, { failure: trace.fault });
    if (trace.hasTimedOut) this.hangs++;
    if ([...trace.features].every((feature) => this.exemplified.has(feature))) return;
    if (keyOf(path) !== keyOf(candidate.repeats ?? candidate.path)) {
      if (trace.hasTimedOut) return;
      this.waiting.unshift({ path: onEdges(path, () => true), repeats: path });
    } else if (trace.fault === undefined) {
      this.examples.push({ path, features: trace.features });
      for (const feature of trace.features) this.exemplified.add(feature);
    }
  }

  /** The path with one argument in another form. */
  private variationsOf({ choices, steps }: Path): Candidate[] {
    const open = shapesIn(this.method.parameters, choices).filter((shape) => shape.kind === 'choice');
    const others = open.flatMap(({ name, options }) =>
      options.flatMap((_, at) => (at === (choices[name] ?? 0) ? [] : [{ ...choices, [name]: at }])),
    );
    return others.map((other) => {
      const added = givenRows(this.method, other).filter(
        (row) => !steps.some((step) => keyOf(step) === keyOf(row)),
      );
      return { path: { choices: other, steps: [...added, ...steps] } };
    });
  }
}

export interface Tools {
  readonly workbench: Workbench;
  readonly caller: Caller;
  readonly spelling: Spelling;
}

/** Runs rounds until no method has anything left to try, or `performance.now()` passes the deadline. False in that case. */
export async function explore(
  explorations: readonly Exploration[],
  { workbench, caller, spelling }: Tools,
  deadline: number,
  onRound: (runs: number) => void,
): Promise<boolean> {
  let isLast = false;
  while (!isLast) {
    isLast = performance.now() > deadline;
    const round = explorations.flatMap((exploration) =>
      exploration.nextRound(isLast).map((candidate) => ({ exploration, candidate })),
    );
    if (round.length === 0) break;
    // One class for each, so that a mistake in one costs no other.
    const written = round.map(({ exploration, candidate }, at) => ({
      name: `Candidate${at}`,
      method: exploration.method,
      cases: [{ name: 'path', path: candidate.path }],
    }));
    const { exports } = workbench.load((file) => scenarioFile(file, written, spelling));
    const scenarios = written.map(({ name }) => exports[name] as ScenarioClass);
    const trialsOf = await workbench.solve(scenarios, { strategy: 'per-case', boundary: false });
    for (const [at, { exploration, candidate }] of round.entries()) {
      const trial = trialsOf(scenarios[at] as ScenarioClass, 'path')[0] as DraftTrial;
      if ('failure' in trial) {
        exploration.failed(candidate, trial);
        continue;
      }
      const { trace, result } = await trial.run((given, own) =>
        caller.call(exploration.method, candidate.path, given, own),
      );
      if (result?.throws) trace.noteFailure(result.value.value);
      exploration.ran(candidate, trace);
    }
    onRound(round.length);
  }
  return !isLast || explorations.every(({ isUnfinished }) => !isUnfinished);
}
