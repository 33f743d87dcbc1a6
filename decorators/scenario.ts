import type { Place } from '../src/model/problem';
import type { Path } from './path';
import { callerPlace } from './place';
import type { Solved } from './symbolic';

/** A class marked with `@Scenario`. */
export type ScenarioClass<Instance extends object = object> = new () => Instance;

export interface ScenarioOptions {
  /** The class whose properties are the inputs, often the application's own DTO. Default: no inputs. */
  readonly input?: abstract new (...args: never[]) => object;
  /** Starts the name of each case. Default: the name of the class. */
  readonly name?: string;
}

/** The names of a scenario's `@Case` and `@Flow` methods. */
export type CaseName<Instance> = {
  [K in keyof Instance & string]: Instance[K] extends (path: never) => unknown ? K : never;
}[keyof Instance & string];

type InputOf<Method> = Method extends (path: Path<infer Input>) => unknown ? Input : never;
type OutcomeOf<Method> = Method extends (path: never) => infer Result ? Solved<Result> : never;
type RowsOf<Outcome> = Outcome extends object ? Outcome : Record<never, never>;

/** What a test is given for one case, or for one path of a flow. */
export interface Given<Instance, Name extends keyof Instance> {
  /** The solved inputs, as an instance of the scenario's input class. */
  readonly input: InputOf<Instance[Name]>;
  /** The object that the method returned, with its rows loaded as entities. */
  readonly rows: RowsOf<OutcomeOf<Instance[Name]>>;
  /** Whatever the method returned on this path, with real entities and values in it. */
  readonly outcome: OutcomeOf<Instance[Name]>;
}

/** What a test is given for a case that is written beside it, and that returns `Result`. */
export type GivenInline<Result> = Given<{ path(path: Path): Result }, 'path'>;

export interface DeclaredMethod {
  readonly kind: 'case' | 'flow';
  readonly name: string;
  readonly place: Place;
}

export interface DeclaredScenario extends ScenarioOptions {
  readonly place: Place;
  /** It stands for one case that is written beside its test, and `name` is that test's title. */
  readonly inline?: boolean;
}

// Registered symbols, so that two copies of this package in one process see the same scenarios.
const SCENARIO = Symbol.for('typeorm-scenarios.scenario');
const METHODS = Symbol.for('typeorm-scenarios.methods');

type MethodMarker = <Method extends (path: never) => unknown>(
  prototype: object,
  name: string,
  descriptor: TypedPropertyDescriptor<Method>,
) => void;

/** Marks a class whose `@Case` and `@Flow` methods say what tests need. */
export function Scenario(options: ScenarioOptions = {}): (target: ScenarioClass) => void {
  const value: DeclaredScenario = { ...options, place: callerPlace(Scenario) };
  return (target) => void Object.defineProperty(target, SCENARIO, { value, configurable: true });
}

function methodMarker(kind: DeclaredMethod['kind'], place: Place): MethodMarker {
  return (prototype, name) => {
    if (!Object.hasOwn(prototype, METHODS))
      Object.defineProperty(prototype, METHODS, { value: new Map(methodsOn(prototype)) });
    methodsOn(prototype)?.set(name, { kind, name, place });
  };
}

/** Marks a method that writes out one path. */
export function Case(): MethodMarker {
  return methodMarker('case', callerPlace(Case));
}

/** Marks a method that branches. Each path through it becomes a case. */
export function Flow(): MethodMarker {
  return methodMarker('flow', callerPlace(Flow));
}

function methodsOn(prototype: object): Map<string, DeclaredMethod> | undefined {
  return Reflect.get(prototype, METHODS) as Map<string, DeclaredMethod> | undefined;
}

/** Whether a module's export is a scenario, or has cases and lacks only `@Scenario`. */
export function isScenario(value: unknown): value is ScenarioClass {
  if (typeof value !== 'function' || typeof value.prototype !== 'object') return false;
  return Object.hasOwn(value, SCENARIO) || methodsOn(value.prototype as object) !== undefined;
}

export function declaredScenario(target: ScenarioClass): DeclaredScenario | undefined {
  return Object.getOwnPropertyDescriptor(target, SCENARIO)?.value as DeclaredScenario | undefined;
}

/** Inherited methods included. */
export function declaredMethods(target: ScenarioClass): DeclaredMethod[] {
  return [...(methodsOn(target.prototype as object)?.values() ?? [])];
}

/** The name of a method's case, which also starts the names of a flow's paths. */
export function titleOf(target: ScenarioClass, method: string): string {
  const { name = target.name, inline } = declaredScenario(target) ?? {};
  return inline ? name : `${name}.${method}`;
}

export const INLINE_METHOD = 'path';

/** A scenario with one method, for a case that is written beside its test. It may branch, as a flow does. */
export function inlineScenario(
  title: string,
  describe: (path: Path) => unknown,
  place: Place,
): ScenarioClass {
  class Inline {
    [INLINE_METHOD](path: Path): unknown {
      return describe(path);
    }
  }
  const value: DeclaredScenario = { name: title, inline: true, place };
  methodMarker('flow', place)(Inline.prototype, INLINE_METHOD, {});
  return Object.defineProperty(Inline, SCENARIO, { value });
}

export function isInline(target: ScenarioClass): boolean {
  return declaredScenario(target)?.inline === true;
}
