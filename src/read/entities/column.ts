import type { Faker } from '@faker-js/faker';
import type { ValueGenerator } from '../../../decorators/properties';
import type { Field } from '../../model/domain';
import { fieldFault } from '../../model/evaluate/fields';
import { fromPlain } from '../../model/plain';
import { InputError, type Place } from '../../model/problem';
import type { Column, Dialect } from '../../model/schema';
import { withBound } from './bounds';
import type { Values } from './column-types';
import type { DeclaredTable } from './declared';
import { literalDefault, sqlDefault } from './defaults';
import { fieldOf, type Subject } from './field';
import type { Findings } from './findings';
import { discriminatorValues, ownersOf, type Owner } from './inheritance';
import { valuesOf, type ColumnSource } from './merge';
import { requirementsIn, type ColumnOptions } from './overrides';
import type { Locator } from './places';
import type { Requirement } from './requirement';
import type { TableSource } from './sources';
import { behindTransformer } from './transformed';
import { conversionOf, type Conversion } from './transformer';

export interface Context {
  readonly dialect: Dialect;
  readonly overrides: ReadonlyMap<string, readonly ColumnOptions[]>;
  readonly locate: Locator;
  readonly findings: Findings;
}

export interface ReadColumn {
  readonly source: ColumnSource;
  readonly column: Column;
  readonly conversion: Conversion;
  /** What holds in every row. */
  readonly requirements: readonly Requirement[];
  /** What the column may hold in the rows of each class, where classes share the table. */
  readonly byClass: readonly { readonly owner: Owner; readonly field: Field }[];
}

const IMPLIED = { text: 'TypeORM', passes: () => true } as const;

/** What TypeORM's own use of the column and the property's type add to the column's type. */
function valuesInUse(source: ColumnSource, designType: unknown, dialect: Dialect): Values {
  const { declared, real, metadata } = source;
  const values = valuesOf(source, dialect);
  const { domain } = values;
  if ((declared ?? real)?.increment || metadata?.isVersion)
    return { ...values, domain: withBound(domain, 'min', 1) ?? domain };
  if (metadata?.transformer) return values;
  if (designType === Boolean && domain.kind === 'number' && domain.scale === 0)
    return { domain, oneOf: [0n, 1n] };
  const isList = designType === Array && domain.kind === 'opaque' && domain.type === 'json';
  return isList ? { domain: { ...domain, shape: 'array' } } : values;
}

function numbersComeAsText({ declared, real }: ColumnSource, dialect: Dialect): boolean {
  return dialect !== 'sqlite' && /^(bigint|numeric|decimal)$/.test((declared ?? real)?.type.name ?? '');
}

function defaultOf({ declared, real, metadata }: ColumnSource, field: Field): Column['default'] {
  if (metadata?.isGenerated || metadata?.isDiscriminator) return undefined;
  const stated: unknown = metadata?.default ?? (metadata?.isVersion ? 1 : undefined);
  const actual = real?.default === undefined ? undefined : sqlDefault(real.default, field);
  if (stated === undefined) return actual;
  const own =
    declared?.default === undefined ? literalDefault(stated, field) : sqlDefault(declared.default, field);
  // Only the database can compute a default, so it must really have one.
  return own === 'computed' && real ? actual && own : own;
}

function generatorOf(generate: ValueGenerator, field: Field, conversion: Conversion): Column['generate'] {
  const refuse = (cause: string): never => {
    throw new InputError([
      { place: field.place, cause, fix: 'Make it return a value that the property may hold.' },
    ]);
  };
  return ({ faker, index }) => {
    let plain;
    try {
      plain = conversion.toPlain(generate({ faker: faker as Faker, index }), field.domain);
    } catch (error) {
      return refuse(`Its generator threw: ${(error as Error).message}`);
    }
    const value = plain === undefined ? undefined : fromPlain(plain, field.domain);
    const fault =
      value === undefined ? `does not suit its type (${field.domain.kind})` : fieldFault(field, value);
    return fault === undefined
      ? (plain ?? null)
      : refuse(`Its generator gave ${JSON.stringify(plain) ?? 'a value'}, which ${fault}`);
  };
}

function placeOf({ name, metadata }: ColumnSource, table: TableSource, locate: Locator): Place {
  if (!metadata || !table.declared) return { path: `${table.name}.${name} in the database` };
  const { propertyPath } = (metadata.isVirtual && metadata.relationMetadata) || metadata;
  const target =
    metadata.relationMetadata && metadata.isVirtual ? metadata.relationMetadata.target : metadata.target;
  return locate(target, `${table.declared.root.name}.${propertyPath}`, { property: metadata.propertyName });
}

function isRequiredByAll(owners: readonly Owner[], { family }: DeclaredTable): boolean {
  const classes = family.filter((entity) => entity.inheritancePattern === 'STI').length;
  return owners.length >= classes && owners.every((owner) => owner.rejectsNull);
}

export function readColumn(source: ColumnSource, table: TableSource, context: Context): ReadColumn {
  const { name, declared, real, metadata } = source;
  const { dialect, findings } = context;
  const overrides = context.overrides.get(`${table.name}.${name}`) ?? [];
  const owners = metadata && table.declared && !table.kept ? ownersOf(metadata, table.declared) : [];
  const [first] = owners;
  const place = placeOf(source, table, context.locate);

  const values = valuesInUse(source, first?.designType, dialect);
  const conversion = conversionOf(metadata, values.domain, numbersComeAsText(source, dialect));
  const common = (first?.requirements ?? []).filter(({ text }) =>
    owners.every((owner) => owner.requirements.some((other) => other.text === text)),
  );
  const requirements = [...common, ...overrides.flatMap(requirementsIn)];
  if (metadata?.isDiscriminator && table.declared) {
    requirements.unshift({
      ...IMPLIED,
      name: 'isIn',
      args: [discriminatorValues(table.declared)],
      text: "its classes' names",
    });
  }
  for (const text of new Set(owners.flatMap((owner) => owner.unjudged))) {
    findings.warnings.push({
      place,
      cause: `${text} is asynchronous or reads other properties, so values may not pass it`,
    });
  }

  const chosen = overrides.findLast((each) => each.nullable !== undefined)?.nullable;
  // Without NULL in these, every row would be deleted, or a tree would have no root.
  const needsNull = chosen ?? (metadata?.isDeleteDate || metadata?.relationMetadata?.isTreeParent);
  const validated =
    !needsNull &&
    table.declared !== undefined &&
    first !== undefined &&
    isRequiredByAll(owners, table.declared);
  const nullable =
    [declared, real].every((each) => each?.nullable ?? true) &&
    chosen !== false &&
    !validated &&
    !metadata?.isDiscriminator;

  const hidden = conversion.likeness === 'other' && !values.oneOf;
  const subject: Subject = { name, values, nullable, conversion, place };
  const { transformed, rule } = hidden ? behindTransformer(subject, { ...first, requirements }) : {};
  const applicable = requirements.filter((each) => !transformed || each.passes);
  const field = fieldOf(
    rule ? { ...subject, values: { ...values, rules: [...(values.rules ?? []), rule] } } : subject,
    applicable,
    findings,
  );

  const generate =
    overrides.findLast((each) => each.generate)?.generate ?? owners.find((owner) => owner.generate)?.generate;
  const derived =
    [declared, real].some((each) => each?.generatedAs !== undefined) ||
    metadata?.isMaterializedPath ||
    metadata?.isNestedSetLeft ||
    metadata?.isNestedSetRight;
  const fallback = derived ? undefined : defaultOf(source, field);
  const column: Column = {
    ...field,
    ...(fallback && { default: fallback }),
    ...(derived && { derived }),
    ...(transformed && { transformed }),
    ...(generate && {
      generate: generatorOf(generate, field, conversion),
      generatorSource: generate.toString(),
    }),
  };
  const byClass =
    table.declared?.root.discriminatorColumn && !derived
      ? owners.map((owner) => {
          const own = owner.requirements.filter(({ text }) => !common.some((other) => other.text === text));
          const required = !needsNull && fallback !== 'computed' && (owner.required || owner.rejectsNull);
          return {
            owner,
            field: fieldOf({ ...subject, values: field, nullable: nullable && !required }, own, findings),
          };
        })
      : [];
  return { source, column, conversion, requirements, byClass };
}
