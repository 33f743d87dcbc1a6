import { z } from 'zod';
import { InputError, type Place, type Problem } from '../../model/problem';
import { didYouMean } from '../suggest';
import { nameOf, type JsonFile, type Path } from './json';

type Issue = z.core.$ZodRawIssue;

const NOUNS: Readonly<Record<string, string>> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  object: 'an object',
  record: 'an object',
};
/** What people who know SQL or JSON Schema write for a type. */
const TYPE_NAMES: readonly (readonly [RegExp, string])[] = [
  [/^(big|small|tiny)?int/i, 'int'],
  [/^(numeric|number|float|double|real)/i, 'decimal'],
  [/char|text|uuid/i, 'string'],
  [/^datetime/i, 'timestamp'],
];

function shown(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value).slice(0, 60);
  return Array.isArray(value) ? 'a list' : 'an object';
}

function unknownType(written: unknown, types: readonly string[]): string {
  const listed = `The types are ${types.join(', ')}.`;
  if (typeof written !== 'string') return `"type" is missing\n${listed}`;
  const meant = TYPE_NAMES.find(([pattern]) => pattern.test(written))?.[1] ?? written;
  return `There is no type "${written}"\n${didYouMean(meant, types) ?? listed}`;
}

function unknownKeys(keys: readonly string[], known: readonly string[]): string {
  const fixes = keys.map((key) => didYouMean(key, known) ?? `The keys here are ${known.join(', ')}.`);
  return `Unknown key ${keys.map((key) => JSON.stringify(nameOf(key))).join(', ')}\n${[...new Set(fixes)].join(' ')}`;
}

/** The cause, and on a second line the fix. Undefined leaves zod's own words. */
function explain(issue: Issue): string | undefined {
  if (issue.code === 'invalid_type') {
    if (issue.input === undefined) return `"${nameOf(issue.path?.at(-1) ?? '')}" is missing`;
    return `Expected ${NOUNS[issue.expected] ?? `a ${issue.expected}`}, not ${shown(issue.input)}`;
  }
  if (issue.code === 'unrecognized_keys' && issue.inst instanceof z.ZodObject)
    return unknownKeys(issue.keys, Object.keys(issue.inst.shape));
  if (issue.code === 'invalid_union' && issue.inst instanceof z.ZodDiscriminatedUnion) {
    const types = [...(issue.inst._zod.propValues.type ?? [])].map(String);
    return unknownType((issue.input as { type?: unknown }).type, types);
  }
  if (issue.code === 'invalid_key') return 'A name cannot be empty';
  return issue.code === 'too_small' && issue.origin !== 'number' ? 'This cannot be empty' : undefined;
}

/** A position in a model file, at which mistakes are noted so that all are reported at once. */
export class Spot {
  constructor(
    private readonly file: JsonFile,
    private readonly problems: Problem[],
    private readonly path: Path = [],
  ) {}

  get place(): Place {
    return this.file.place(this.path);
  }

  at(...keys: Path): Spot {
    return new Spot(this.file, this.problems, [...this.path, ...keys]);
  }

  report(cause: string, fix?: string): undefined {
    this.problems.push({ place: this.place, cause, fix });
  }

  /** Notes the mistakes that `read` throws. */
  attempt<Result>(read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const { cause, fix } of error.problems) this.report(cause, fix);
      return undefined;
    }
  }

  /** The value, if it has the shape. */
  check<Shape extends z.ZodType>(shape: Shape, value: unknown): z.infer<Shape> | undefined {
    const { data, error } = shape.safeParse(value, { error: explain });
    for (const issue of error?.issues ?? []) {
      const [cause = '', fix] = issue.message.split('\n');
      this.at(...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])).report(
        cause,
        fix,
      );
    }
    return data;
  }
}
