import { z } from 'zod';
import type { Bound, ValueGenerator } from '../../../decorators/properties';
import { entry } from '../../model/memo';
import { didYouMean } from '../suggest';
import { isDate } from './conversion';
import type { Findings } from './findings';
import { callText, type Requirement } from './requirement';
import type { TableSource } from './sources';
import { EVERY_PROPERTY, switchesSchema, type ValidatorSwitches } from './validator-switches';

/** What the config says of a column. Values are the entity property's, before any transformer. */
export interface ColumnOptions {
  /** The least number or the earliest time, inclusive. */
  readonly min?: Bound;
  /** The greatest number or the latest time, inclusive. */
  readonly max?: Bound;
  readonly minLength?: number;
  readonly maxLength?: number;
  /** The only values allowed besides NULL. */
  readonly values?: readonly unknown[];
  /** `false` forbids NULL. `true` allows it in a nullable column even if a validator does not. */
  readonly nullable?: boolean;
  /** Supplies the value wherever no scenario decides it. */
  readonly generate?: ValueGenerator;
  /** `false` ignores the property's class-validator decorators, and `{ IsUnique: false }` one of them. */
  readonly validators?: ValidatorSwitches;
}

const bound = z.custom<Bound>(
  (value) => ['number', 'bigint', 'string'].includes(typeof value) || isDate(value),
  'Invalid input: expected a number or a date',
);

const shape = {
  min: bound,
  max: bound,
  minLength: z.int().nonnegative(),
  maxLength: z.int().nonnegative(),
  values: z.array(z.unknown()).min(1),
  nullable: z.boolean(),
  generate: z.custom((value) => typeof value === 'function', 'Invalid input: expected a function'),
  validators: switchesSchema,
} satisfies Record<keyof ColumnOptions, z.ZodType>;

const optionsSchema = z.strictObject(shape).partial();

function isValid(name: string, options: unknown, { mistakes }: Findings): boolean {
  const issues = optionsSchema.safeParse(options).error?.issues ?? [];
  for (const issue of issues) {
    const place = { path: ['columns', name, ...issue.path].join('.') };
    if (issue.code !== 'unrecognized_keys') mistakes.push({ place, cause: issue.message });
    for (const key of issue.code === 'unrecognized_keys' ? issue.keys : []) {
      const known = Object.keys(shape);
      const fix = didYouMean(key, known) ?? `The options are ${known.join(', ')}.`;
      mistakes.push({ place, cause: `There is no column option "${key}"`, fix });
    }
  }
  return issues.length === 0;
}

/** A column goes by `table.column` and by `Entity.property`. */
function spellings({ name: table, declared, real }: TableSource): [string, string][] {
  const properties = (declared?.family ?? []).flatMap((entity) =>
    entity.columns.map((column): [string, string] => [
      `${entity.name}.${column.isVirtual ? (column.relationMetadata ?? column).propertyPath : column.propertyPath}`,
      `${table}.${column.databaseName}`,
    ]),
  );
  const columns = [...(declared?.columns ?? []), ...(real?.columns ?? [])].map(
    ({ name }) => `${table}.${name}`,
  );
  return [...properties, ...columns.map((column): [string, string] => [column, column])];
}

/** Checks the config's `columns`, and files each entry under its `table.column`. */
export function resolveOverrides(
  columns: Readonly<Record<string, ColumnOptions>>,
  sources: readonly TableSource[],
  findings: Findings,
): ReadonlyMap<string, readonly ColumnOptions[]> {
  const known = new Map([...sources.flatMap(spellings), [EVERY_PROPERTY, EVERY_PROPERTY]]);
  const overrides = new Map<string, ColumnOptions[]>();
  for (const [name, options] of Object.entries(columns)) {
    const column = known.get(name);
    if (column === undefined) {
      const fix = didYouMean(name, [...known.keys()]) ?? 'Write Entity.property or table.column.';
      findings.mistakes.push({ place: { path: 'columns' }, cause: `There is no column "${name}"`, fix });
    }
    if (name === EVERY_PROPERTY && Object.keys(options).some((key) => key !== 'validators'))
      findings.mistakes.push({
        place: { path: 'columns' },
        cause: `"${name}" takes only the option validators`,
      });
    if (isValid(name, options, findings) && column !== undefined)
      entry(overrides, column, () => []).push(options);
  }
  return overrides;
}

export function requirementsIn(options: ColumnOptions): Requirement[] {
  return (['min', 'max', 'minLength', 'maxLength', 'values'] as const)
    .filter((key) => options[key] !== undefined)
    .map((key) => ({
      name: key === 'values' ? 'isIn' : key,
      args: [options[key]],
      text: `the config's ${callText(key, [options[key]])}`,
    }));
}
