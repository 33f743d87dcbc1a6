import { ifCurrent, promising, traced, type Traced } from './traced';

/** The origins of the variables of one call of a function. */
export class Frame {
  readonly variables = new Map<string, Traced>();
  returned: Traced | undefined;

  constructor(readonly outer: Frame | undefined) {}

  /** The innermost frame that has the variable. */
  holding(name: string): Frame | undefined {
    return this.variables.has(name) ? this : this.outer?.holding(name);
  }

  get(name: string): Traced | undefined {
    return this.holding(name)?.variables.get(name);
  }
}

interface Call {
  readonly args: readonly Traced[];
  /** Set if the function turns out to be instrumented. */
  frame?: Frame;
}

let starting: Call | undefined;

/** For a function that has just begun: the arguments of the call that is being made, if there is one. */
export function takeArguments(frame: Frame): readonly Traced[] {
  const call = starting;
  starting = undefined;
  if (call) call.frame = frame;
  return call?.args ?? [];
}

/** Makes a call, with the origins of its arguments and of its result passed beside the values. */
export function invoke(args: readonly Traced[], run: (values: unknown[]) => unknown): Traced {
  const call: Call = { args };
  starting = call;
  try {
    const value = run(args.map((arg) => arg.value));
    const { frame } = call;
    if (!frame) return traced(value);
    return value instanceof Promise && frame.returned?.value !== value
      ? promising(value, () => frame.returned)
      : ifCurrent(frame.returned, value);
  } finally {
    starting = undefined;
  }
}

export function apply(callee: unknown, self: unknown, args: readonly Traced[]): Traced {
  return invoke(args, (values) => Reflect.apply(callee as Function, self, values));
}

/** A call that instrumented code makes. */
export interface Invocation {
  readonly site: number;
  readonly callee: unknown;
  readonly self: Traced;
  /** The method's key. Empty for a plain function. */
  readonly name: string;
  readonly args: readonly Traced[];
}

export function perform({ callee, self, args }: Invocation): Traced {
  return apply(callee, self.value, args);
}
