import type { DataSource } from 'typeorm';
import type { Guard } from '../../../model/case';
import type { Domain } from '../../../model/domain';
import { textArgument } from '../../../model/functions/definition';
import {
  isCall,
  nodes,
  text,
  typeOf,
  type ColumnRef,
  type Expr,
  type InputRef,
} from '../../../model/expression';
import type { Grammar } from '../../../dialects/grammar';
import type { Inputs } from '../../../model/state';
import type { ColumnMetadata, Entities, MappedColumn } from '../../entities/entities';
import { columnRef, expression, inputRef, type Literal, type Operand } from '../../typing';
import { isNullLiteral } from '../../typing/operand';
import { unsupported } from '../../typing/errors';
import type { ScenarioTerm, Unknown } from '../written';
import { encodingOf, narrowed, TYPES, type Origin, type Variable } from './narrow';

/** A case's solved inputs, and the clock in milliseconds. */
export interface Solution {
  readonly values: Inputs;
  readonly now: bigint;
}

const STORED_AS = new Map([
  ['simple-array', 'simple-array'],
  ['simple-json', 'simple-json'],
  ['timestamptz', 'timestamptz'],
  ['timestamp with time zone', 'timestamptz'],
] as const) as ReadonlyMap<string, 'simple-array' | 'simple-json' | 'timestamptz'>;

export type Held = Extract<ScenarioTerm, { kind: 'field' | 'selected' | 'count' | 'total' }>;

/** What the translation of one case's conditions shares. */
export interface Context {
  readonly dataSource: DataSource;
  readonly entities: Entities;
  readonly grammar: Grammar;
  /** Narrowed as columns are met. If that happens, the translation is done again. */
  readonly variables: Map<string, Variable>;
  readonly origins: WeakMap<Operand, Origin>;
  /** Uses whose value, as TypeORM takes it, is not simply that of their term. */
  readonly bindings: Map<Unknown, (solution: Solution) => unknown>;
  /** The input that holds a found row's field, a count or a total. In a guard, a total stands for itself. */
  readonly held: (term: Held) => Expr;
  readonly mayBeNull: (input: string) => boolean;
  readonly require: (guard: Omit<Guard, 'kind' | 'place'>) => void;
  readonly warn: (cause: string, fix: string) => void;
}

export function withOrigin<Ref extends Expr>(
  { origins }: Context,
  ref: Ref,
  origin: Origin | undefined,
): Ref {
  if (origin) origins.set(ref, origin);
  return ref;
}

export function variableRef(context: Context, { field, origin }: Variable): InputRef {
  return withOrigin(context, inputRef(field), origin);
}

/** A reference to a column in a search, with what only its entity tells of it. */
export function searchedColumn(context: Context, alias: string, mapped: MappedColumn): ColumnRef {
  const ref = columnRef(alias, mapped.column);
  const storedAs = STORED_AS.get(String(mapped.metadata?.type));
  const { kind } = ref.type;
  const typed =
    storedAs && (kind === 'opaque' || kind === 'timestamp') ? { ...ref, type: { kind, storedAs } } : ref;
  return withOrigin(context, typed, { field: mapped.column, column: mapped });
}

export function mappedColumn({ entities }: Context, column: ColumnMetadata): MappedColumn {
  const mapped = entities.columnOf(column);
  if (mapped && (!mapped.column.derived || mapped.column.derivedAs)) return mapped;
  const name = `${column.entityMetadata.name}.${column.propertyPath}`;
  throw unsupported(`Using the computed column ${name}`, 'Use the columns that it is computed from.');
}

function numbersIn(operand: Operand): readonly Operand[] {
  return operand.kind === 'arithmetic' && typeOf(operand).kind === 'number' ? nodes(operand) : [operand];
}

/** We cannot tell what a hash was made from unless we made it. */
function checkNotKept({ entities }: Context, { column }: Origin): void {
  const metadata = column?.metadata;
  if (!metadata || !entities.tableOf(metadata.entityMetadata)?.table.kept) return;
  throw unsupported(
    `Comparing an input with ${metadata.entityMetadata.name}.${metadata.propertyPath}, which is hashed and kept,`,
    'Compare it with a constant.',
  );
}

/** A path in a found row's document has the type of what it meets. Anything else is left as it is. */
export function jsonPathAs(operand: Operand, kind: Domain['kind']): Operand {
  const type = kind === 'string' ? 'text' : kind;
  if (
    operand.kind === 'literal' ||
    !isCall(operand, 'json_value') ||
    textArgument(operand.args, 2) !== 'json'
  )
    return operand;
  return ['text', 'number', 'boolean'].includes(type)
    ? { ...operand, args: operand.args.with(2, text(type)) }
    : operand;
}

/** Narrows the inputs in `operand` to what can be compared with `origin`. */
export function narrowTo(context: Context, operand: Operand, origin: Origin | undefined): Operand {
  const { variables, grammar } = context;
  let result = origin ? jsonPathAs(operand, origin.field.domain.kind) : operand;
  for (const part of numbersIn(operand)) {
    const variable = part.kind === 'input' ? variables.get(part.name) : undefined;
    if (!variable || !origin || (part !== operand && encodingOf(origin))) continue;
    const next = narrowed(variable, origin, grammar);
    if (next.originals) checkNotKept(context, origin);
    if (next === variable) continue;
    variables.set(next.field.name, next);
    if (part === operand) result = variableRef(context, next);
  }
  return result;
}

function originOfLiteral({ form, text: digits }: Literal): Origin | undefined {
  if (form === 'number') return /[.e]/.test(digits) ? TYPES.number : undefined;
  return form === 'null' ? undefined : TYPES[form === 'time' ? 'timestamp' : form];
}

/** MySQL keeps an enum's members as text, and takes a number that it is compared with for a position. */
function checkEnumPosition({ grammar, origins }: Context, operand: Operand, other: Operand): void {
  const column = operand.kind === 'column' ? origins.get(operand)?.column?.metadata : undefined;
  if (!grammar.comparesEnumsByPosition || (column?.type !== 'enum' && column?.type !== 'simple-enum')) return;
  const isNumber = other.kind === 'literal' ? other.form === 'number' : other.kind !== 'column';
  const members = column.enum ?? [];
  if (!isNumber || !members.every((member) => typeof member === 'number')) return;
  if (members.every((member, at) => member === at + 1)) return;
  throw unsupported(
    `Comparing the enum ${column.entityMetadata.name}.${column.propertyPath} with a number`,
    `MySQL takes the number for a position, so 1 finds the member ${members[0]}, in your application's queries too. ` +
      `Compare with text, as in '${members[0]}', or make it an integer column.`,
  );
}

/** `operand`, with its inputs narrowed by what they are compared with. */
export function beside(context: Context, given: Operand, other: Operand): Operand {
  const variable = other.kind === 'input' ? context.variables.get(other.name) : undefined;
  // A column turns a string of digits into its number, and a document does not.
  if (variable?.property.annotated === String && !variable.origin && jsonPathAs(given, 'string') !== given)
    narrowTo(context, other, TYPES.text);
  const operand = isNullLiteral(other) ? given : jsonPathAs(given, typeOf(expression(other)).kind);
  checkEnumPosition(context, operand, other);
  if (other.kind === 'literal') return narrowTo(context, operand, originOfLiteral(other));
  const origin = numbersIn(other)
    .map((part) => context.origins.get(part))
    .find((each) => each !== undefined);
  return narrowTo(context, operand, origin);
}

/** For a use in which the application has the entity's value, and not the column's. */
export function unencoded({ origins }: Context, operand: Operand, use: string): Operand {
  const column = encodingOf(origins.get(operand))?.metadata;
  if (!column) return operand;
  const name = `${column.entityMetadata.name}.${column.propertyPath}`;
  throw unsupported(
    `${use} a value of ${name}, which its transformer changes,`,
    'Compare it with a constant, an input or another value of that column.',
  );
}
