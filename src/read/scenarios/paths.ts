import { titleOf, type DeclaredMethod, type ScenarioClass } from '../../../decorators/scenario';
import { LIMITS } from '../../model/limits';
import { entry } from '../../model/memo';
import { InputError, type Place, type Problem } from '../../model/problem';
import { located } from '../typing';
import { describeTerm } from './describe';
import { pathFor, type Recorder } from './record';
import { mistakeAt, snapshot, type Read } from './symbols';
import type { Recording, Statement, ScenarioTerm } from './written';

export interface Runnable extends DeclaredMethod, Pick<Recorder, 'dataSource' | 'inputs'> {
  /** `Scenario.method`. */
  readonly title: string;
  readonly call: (path: object) => unknown;
}

export function runnableOf(
  scenario: ScenarioClass,
  declared: DeclaredMethod,
  setting: Pick<Runnable, 'dataSource' | 'inputs'>,
): Runnable {
  const title = titleOf(scenario, declared.name);
  const call = (path: object): unknown => {
    const instance = new scenario();
    return Reflect.apply(Reflect.get(instance, declared.name) as Function, instance, [path]);
  };
  return { ...declared, ...setting, title, call };
}

export function caseName({ title }: Pick<Runnable, 'title'>, { branches }: Recording): string {
  return [title, ...branches].join('/');
}

/** A symbol or a query, and the mistake that it is if no path uses it. */
interface Held {
  readonly usage: Read['usage'];
  readonly mistake: () => Problem;
}

/** What is got hold of after one series of decisions. It is the same on every path that starts so. */
interface Fork {
  readonly held: Held[];
  readonly next: Map<number, Fork>;
}

/** The branch that a path takes at one fork, and how many there are. */
interface Decision {
  readonly taken: number;
  readonly of: number;
}

function tooManyPaths({ title, place }: Runnable): InputError {
  const cause = `${title} has more than ${LIMITS.flowPaths.toLocaleString('en')} paths, which is the limit`;
  return mistakeAt(place, cause, 'Split it into several flows, or fix some branches with guard.');
}

function call(method: Runnable, path: object): unknown {
  let returned: unknown;
  try {
    returned = method.call(path);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const fix = 'A scenario describes paths. To end one, return a value.';
    throw mistakeAt(method.place, `${method.title} threw ${String(error)}`, fix);
  }
  const promise = returned as Partial<Promise<unknown>> | undefined;
  if (typeof promise?.then !== 'function') return returned;
  // It goes on running, and nothing that it does from here on matters.
  promise.then(undefined, () => undefined);
  const fix = 'Remove async and await. It describes rows, and never waits for the database.';
  throw mistakeAt(method.place, `${method.title} is async`, fix);
}

/** Runs the method once, following `decisions` and then adding the first branch to them at each new fork. */
function run(method: Runnable, decisions: Decision[], root: Fork, allHeld: Held[]): Recording {
  const statements: Statement[] = [];
  const branches: string[] = [];
  let [fork, heldCount] = [root, 0];

  const hold: Recorder['hold'] = (mistake) => {
    const known = fork.held[heldCount++];
    if (known) return known.usage;
    const held = { usage: { used: false }, mistake };
    fork.held.push(held);
    allHeld.push(held);
    return held.usage;
  };
  const reader: Recorder['reader'] = (term, place) => ({
    term,
    place,
    usage: hold(() => neverUsed(term, place)),
  });
  const branch: Recorder['branch'] = (labels, place) => {
    if (method.kind === 'case') {
      const fix = 'Mark it @Flow(), or choose the branch with guard, db.one, db.some or db.none.';
      throw mistakeAt(place, `${method.title} is a @Case, so it cannot branch`, fix);
    }
    if (branches.length >= LIMITS.flowPaths) throw tooManyPaths(method);
    const { taken } = (decisions[branches.length] ??= { taken: 0, of: labels.length });
    branches.push(labels[taken] ?? '');
    [fork, heldCount] = [entry(fork.next, taken, () => ({ held: [], next: new Map() })), 0];
    return taken;
  };

  const { dataSource, inputs } = method;
  const state = (statement: Statement): void => void statements.push(statement);
  const path = pathFor({ dataSource, inputs, reader, hold, branch, state });
  const returned = located(method.place, () => snapshot(call(method, path)));
  if (branches.length === decisions.length) return { statements, branches, returned };
  const fix = 'It runs once for each path, so it must not depend on anything that changes between runs.';
  throw mistakeAt(method.place, `${method.title} did not branch the same way twice`, fix);
}

/** `if`, `!`, `&&` and `===` cannot be trapped, but a symbol that meets only those is never used. */
function neverUsed(term: ScenarioTerm, place: Place): Problem {
  const name = describeTerm(term);
  return {
    place,
    cause: `${name} is read but never used. It has no value yet, so if, !, &&, ?? and === cannot test it`,
    fix: `Write when(${name}, …) to branch or guard(${name}, …) to require, with a value or an operator such as IsNull().`,
  };
}

/** Every path through a method, those that take a branch before those that pass it by. Throws `InputError`. */
export function recordPaths(method: Runnable): Recording[] {
  const recordings: Recording[] = [];
  const root: Fork = { held: [], next: new Map() };
  const held: Held[] = [];
  let decisions: Decision[] = [];
  for (;;) {
    if (recordings.push(run(method, decisions, root, held)) > LIMITS.flowPaths) throw tooManyPaths(method);
    const last = decisions.findLastIndex(({ taken, of }) => taken + 1 < of);
    const open = decisions[last];
    if (!open) break;
    decisions = [...decisions.slice(0, last), { ...open, taken: open.taken + 1 }];
  }
  const unused = held.filter(({ usage }) => !usage.used);
  if (unused.length > 0) throw new InputError(unused.map(({ mistake }) => mistake()));
  return recordings;
}
