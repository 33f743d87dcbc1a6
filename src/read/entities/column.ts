import { isDeepStrictEqual } from 'node:util';
import { withHints, type Hints } from '../../model/hints';
import type { Place, Problem } from '../../model/problem';
import type { Column } from '../../model/schema';
import type { Dialect } from '../../dialects/dialect';
import { didYouMean } from '../suggest';
import { conditionalHint } from './conditional';
import { defaultOf } from './defaults';
import { fieldOf, type Subject } from './field';
import { noFindings, type Findings } from './findings';
import { generatorOf, type PropertiesOf } from './generator';
import { classFields, ownershipOf, UNOWNED, type ClassField } from './inheritance';
import { valuesOf, type ColumnSource } from './merge';
import { settle } from './narrow';
import { requirementsIn, type ColumnOptions } from './overrides';
import { Annotations, type Annotation } from './annotations';
import type { SourceFiles } from './source-files';
import { classPlace, locate } from './places';
import type { Requirement } from './requirement';
import type { TableSource } from './sources';
import { fieldBehindTransformer } from './transformed';
import { conversionOf, type Conversion } from './transformer';
import { EVERY_PROPERTY, isSameValidator } from './validator-switches';
import { unjudgedWarnings } from './validators';

export interface Context {
  readonly dialect: Dialect;
  readonly overrides: ReadonlyMap<string, readonly ColumnOptions[]>;
  readonly findings: Findings;
  /** Shared by the columns, so that each file is read once. */
  readonly sources?: SourceFiles;
}

export interface ReadColumn {
  readonly source: ColumnSource;
  readonly column: Column;
  readonly conversion: Conversion;
  /** What holds in every row. */
  readonly requirements: readonly Requirement[];
  /** What holds in the rows of each class, where classes share the table. */
  readonly byClass: readonly ClassField[];
}

function numbersComeAsText({ declared, real }: ColumnSource, dialect: Dialect): boolean {
  return (
    dialect.columnTypes.exactNumbersAsText &&
    /^(bigint|numeric|decimal)$/.test((declared ?? real)?.type.name ?? '')
  );
}

function isDerived({ declared, real, metadata }: ColumnSource): boolean {
  const tracksTree = metadata?.isMaterializedPath || metadata?.isNestedSetLeft || metadata?.isNestedSetRight;
  return tracksTree || (declared?.generatedAs ?? real?.generatedAs) !== undefined;
}

/** Without NULL in these, every row would be deleted, or a tree would have no root. */
function needsNull({ name, metadata }: ColumnSource): boolean {
  const parentKey = metadata?.entityMetadata.treeParentRelation?.joinColumns ?? [];
  return Boolean(metadata?.isDeleteDate) || parentKey.some(({ databaseName }) => databaseName === name);
}

/** An entity may leave out a `nullable` that its migration has. It is believed, unless NULL is needed. */
function storesNull({ declared, real, metadata }: ColumnSource, isNeeded: boolean): boolean {
  const believed = isNeeded && real && !metadata?.isPrimary ? [real] : [declared, real];
  return believed.every((each) => each?.nullable !== false) && !metadata?.isDiscriminator;
}

function placeOf({ name, metadata }: ColumnSource, table: TableSource): Place {
  if (!metadata || !table.declared) return { path: `${table.name}.${name} in the database` };
  const { target, propertyPath, propertyName } =
    (metadata.isVirtual && metadata.relationMetadata) || metadata;
  return locate(target, `${table.declared.root.name}.${propertyPath}`, { property: propertyName });
}

function roleOf({ declared, real, metadata }: ColumnSource): Hints['role'] {
  if (declared?.increment || real?.increment) return 'increment';
  if (metadata?.isCreateDate) return 'created';
  if (metadata?.isUpdateDate) return 'updated';
  return metadata?.isDeleteDate ? 'deleted' : undefined;
}

/** Behind a transformer, the property's type says nothing of what is stored. */
function annotationOf(
  { metadata }: ColumnSource,
  { likeness }: Conversion,
  { sources }: Context,
): Hints['annotation'] {
  const owner = metadata?.embeddedMetadata?.type ?? metadata?.target;
  if (!metadata || metadata.isVirtual || typeof owner !== 'function' || likeness !== 'same') return undefined;
  let found: { annotation: Annotation | undefined } | undefined;
  return () =>
    (found ??= {
      annotation: new Annotations(owner.name, classPlace(owner), sources).of(metadata.propertyName),
    }).annotation;
}

/** The validators that the config names for a column, and that its property lacks. */
function unknownValidators(
  overrides: readonly ColumnOptions[],
  known: readonly string[],
  place: Place,
): Problem[] {
  return overrides
    .flatMap(({ validators }) => (typeof validators === 'object' ? Object.keys(validators) : []))
    .filter((name) => !known.some((each) => isSameValidator(each, name)))
    .map((name) => ({
      place,
      cause: `The config names the validator "${name}", which this property does not have`,
      fix: didYouMean(name, known) ?? (known.length > 0 ? `It has ${known.join(', ')}.` : undefined),
    }));
}

/** Brings together all that the entities, the database and the config say of a column. */
export function readColumn(
  source: ColumnSource,
  table: TableSource,
  context: Context,
  propertiesOf: PropertiesOf,
): ReadColumn {
  const { name, metadata } = source;
  const { dialect, findings } = context;
  const place = placeOf(source, table);
  const overrides = context.overrides.get(`${table.name}.${name}`) ?? [];
  const everywhere = context.overrides.get(EVERY_PROPERTY) ?? [];
  const switches = [...everywhere, ...overrides].map(({ validators }) => validators ?? {});
  const { common, owners } =
    metadata && table.declared && !table.kept ? ownershipOf(metadata, table.declared, switches) : UNOWNED;
  if (!table.kept) findings.mistakes.push(...unknownValidators(overrides, common.names, place));

  const configured = overrides.findLast((each) => each.nullable !== undefined)?.nullable;
  const keepsNull = configured ?? needsNull(source);
  const mayBeNull = storesNull(source, keepsNull) && configured !== false;
  const nullable = mayBeNull && (keepsNull || !common.rejectsNull);
  const values = valuesOf(source, common.designType, dialect);
  const conversion = conversionOf(metadata, values.domain, numbersComeAsText(source, dialect));
  const generate = overrides.findLast((each) => each.generate)?.generate ?? common.generate;
  const subject: Subject = {
    name,
    table: table.name,
    values,
    nullable,
    // To the first release, even a validator that it ignored forbade NULL.
    requiredByValidators: mayBeNull && !nullable && !table.asFirstRead,
    conversion,
    generate,
    place,
  };
  const requirements = [...common.requirements, ...overrides.flatMap(requirementsIn)];
  const fieldWith = (some: readonly Requirement[], found: Findings): Column =>
    conversion.likeness === 'other' && !values.oneOf
      ? fieldBehindTransformer(subject, { ...common, requirements: some }, found)
      : fieldOf(subject, some, found);
  const field = fieldWith(requirements, findings);
  if (isDerived(source))
    return { source, column: { ...field, derived: true }, conversion, requirements: [], byClass: [] };

  if (!generate) findings.warnings.push(...unjudgedWarnings(common, place));
  const stated = defaultOf(source, field);
  // What the database computes is unknown to us, so it can be neither a key nor held to a range.
  const mustChoose =
    (table.declared ?? table.real)?.primaryKey.includes(name) ||
    !isDeepStrictEqual(settle(field), settle(values));
  const fallback = stated === 'computed' && mustChoose ? undefined : stated;
  const conditional = conditionalHint(requirements, (some) => ({
    ...fieldWith(some, noFindings()),
    ...(mayBeNull && !some.some((each) => each.rejectsNull) && { nullable: true }),
  }));
  const column: Column = {
    ...withHints(field, {
      role: roleOf(source),
      conditional,
      annotation: annotationOf(source, conversion, context),
    }),
    ...(fallback && { default: fallback }),
    ...(generate && generatorOf(generate, field, conversion, propertiesOf)),
  };
  const mayOmit = keepsNull || fallback === 'computed';
  const byClass = classFields(
    owners,
    { ...subject, values: field, nullable: field.nullable },
    mayOmit,
    findings,
  );
  return { source, column, conversion, requirements, byClass };
}
