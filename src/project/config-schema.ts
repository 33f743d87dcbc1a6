import { z } from 'zod';
import type { Strategy } from '../model/plan';
import { InputError, type Problem } from '../model/problem';
import type { EntityOptions } from '../read/entities';
import { EVERY_PROPERTY, switchesSchema, type ValidatorSwitches } from '../read/entities/validator-switches';
import { didYouMean } from '../read/suggest';
import { STRATEGIES } from './settings';

/** What `typeorm-scenarios.config.*` exports. Paths are relative to that file. */
export interface Config extends EntityOptions {
  /** The module that exports the DataSource. Default: `ormconfig.ts`. */
  readonly dataSource?: string;
  /** Globs of scenario modules and model files. Default: every `.scenario.ts` under `seeds/`. */
  readonly scenarios?: string | readonly string[];
  /** Default: `seeds/plan.json`. */
  readonly plan?: string;
  /** How cases are grouped into states. Default: `shared`. */
  readonly strategy?: Strategy;
  /** Chooses the values that no condition decides. Default: 0. */
  readonly seed?: number;
  /** The Faker locale of those values, such as `de` or `pt_BR`. Default: `en`. */
  readonly locale?: string;
  /** Puts counts and values on the edges of their conditions, and adds near misses. Default: false. */
  readonly boundary?: boolean;
  /** False lets a case's rows carry other cases' values, for the fewest rows. Default: true. */
  readonly ownRows?: boolean;
  /** A file of environment variables to load before the data source. Those that are set already win. */
  readonly envPath?: string;
  /** Runs entity listeners and subscribers when rows are written. Default: false. */
  readonly listeners?: boolean;
  /** `false` ignores class-validator on entities and inputs, and `{ IsUnique: false }` one validator. Default: true. */
  readonly validators?: ValidatorSwitches;
  /** Seconds after which solving stops with the best plan so far. */
  readonly timeLimit?: number;
  /** Solvers that run at once. Default: one a core. */
  readonly jobs?: number;
}

const text = z.string().min(1);

const shape = {
  dataSource: text,
  scenarios: z.union([text, z.array(text)], 'Invalid input: expected a glob or a list of globs'),
  plan: text,
  strategy: z.enum(STRATEGIES),
  seed: z.int().nonnegative(),
  locale: text,
  boundary: z.boolean(),
  ownRows: z.boolean(),
  envPath: text,
  listeners: z.boolean(),
  validators: switchesSchema,
  timeLimit: z.number().positive(),
  jobs: z.int().positive(),
  keep: z.array(text),
  extend: z.array(text),
  // The entity reader knows the columns, and checks what is said of each.
  columns: z.record(z.string(), z.looseObject({})),
} satisfies Record<keyof Config, z.ZodType>;

const configSchema = z.strictObject(shape).partial();

function problemsOf(issue: z.core.$ZodIssue, file: string | undefined): Problem[] {
  if (issue.code !== 'unrecognized_keys') {
    return [{ place: { file, path: issue.path.join('.') || undefined }, cause: issue.message }];
  }
  const known = Object.keys(shape);
  return issue.keys.map((key) => ({
    place: { file },
    cause: `There is no option ${JSON.stringify(key)}.`,
    fix: didYouMean(key, known) ?? `The options are ${known.join(', ')}.`,
  }));
}

/** Throws `InputError` with every mistake. `validators` is short for that option in `columns['*']`, and is put there. */
export function checkConfig(data: unknown, file?: string): Config {
  const { error } = configSchema.safeParse(data);
  if (error) throw new InputError(error.issues.flatMap((issue) => problemsOf(issue, file)));
  const config = data as Config;
  const { validators, columns } = config;
  if (validators === undefined) return config;
  return { ...config, columns: { [EVERY_PROPERTY]: { validators }, ...columns } };
}
