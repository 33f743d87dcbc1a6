/** Where users wrote something. `path` locates it inside the file, or alone if there is no file. */
export interface Place {
  readonly file?: string;
  readonly line?: number;
  readonly path?: string;
}

export interface Problem {
  readonly place?: Place;
  readonly cause: string;
  readonly fix?: string;
}

export function describePlace({ file, line, path }: Place): string {
  const position = file !== undefined && line !== undefined ? `${file}:${line}` : file;
  if (position === undefined) return path ?? '';
  return path === undefined ? position : `${position} (${path})`;
}

export function describeProblem({ place, cause, fix }: Problem): string {
  const where = place ? describePlace(place) : '';
  return `${where && `${where}: `}${cause}${fix === undefined ? '' : `\n  ${fix}`}`;
}

/** Bad input or usage, with every mistake that was found. */
export class InputError extends Error {
  override readonly name = 'InputError';

  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(describeProblem).join('\n'));
  }
}

/** A problem may be met many times, as by each path of a flow that begins with the same steps. */
export function distinctProblems(problems: readonly Problem[]): Problem[] {
  return [...new Map(problems.map((problem) => [describeProblem(problem), problem])).values()];
}
