import type TS from 'typescript';
import type { DataSource } from 'typeorm';
import type { Problem } from '../model/problem';
import type { Importable } from '../project/init/templates';
import type { Code } from './code/imports';
import { literalCode } from './code/terms';
import { variableName } from './names';
import type { Path, DraftTerm } from './path';
import type { Program } from './program';
import { NO_VALIDATORS, validatorsOf, type Validators } from './validators';

interface InputForm {
  readonly kind: 'input';
  readonly name: string;
  readonly type: string;
  readonly decorators: readonly Code[];
  /** A run has shown that this string is parsed as a date, so the input is a `Date`, and is passed in ISO form. */
  isTimeAsText?: boolean;
}

/** What is passed for an input. */
export function termOfInput({ name, isTimeAsText }: InputForm): DraftTerm {
  const input = { kind: 'input', name } as const;
  return isTimeAsText ? { kind: 'call', name: 'toISOString', self: input, args: [] } : input;
}

/** One form of an argument. Its scalars are the inputs of a scenario. */
export type Form =
  | InputForm
  | { readonly kind: 'value'; readonly value: unknown; readonly code: Code }
  /** An entity, which the case finds under `name`. */
  | { readonly kind: 'row'; readonly name: string; readonly entity: string }
  | { readonly kind: 'list'; readonly items: readonly Shape[] }
  /** `class` is given if a literal would not do, since the class has methods. */
  | {
      readonly kind: 'object';
      readonly properties: readonly (readonly [string, Shape])[];
      readonly class?: Importable;
    };

/** An optional argument, a union or a list has several forms. Each case picks one. */
export interface Choice {
  readonly kind: 'choice';
  readonly name: string;
  readonly options: readonly Shape[];
}

export type Shape = Form | Choice;

export function chosen(shape: Shape, choices: Path['choices']): Form {
  return shape.kind === 'choice' ? chosen(shape.options[choices[shape.name] ?? 0] as Shape, choices) : shape;
}

function partsOf(form: Form): readonly Shape[] {
  return form.kind === 'list'
    ? form.items
    : form.kind === 'object'
      ? form.properties.map(([, value]) => value)
      : [];
}

/** The forms with nothing inside them, under any choices. */
export function leavesOf(shape: Shape): Form[] {
  const parts = shape.kind === 'choice' ? shape.options : partsOf(shape);
  return shape.kind === 'choice' || parts.length > 0 ? [...new Set(parts.flatMap(leavesOf))] : [shape];
}

/** The shapes, and all that is inside them under these choices. */
export function shapesIn(shapes: readonly Shape[], choices: Path['choices']): Shape[] {
  return shapes.flatMap((shape) => {
    const parts =
      shape.kind === 'choice' ? [shape.options[choices[shape.name] ?? 0] as Shape] : partsOf(shape);
    return [shape, ...shapesIn(parts, choices)];
  });
}

/** The choices that pass every optional argument. */
export function fullestChoices(shape: Shape): (readonly [string, number])[] {
  if (shape.kind !== 'choice') return partsOf(shape).flatMap(fullestChoices);
  const at = Math.max(
    0,
    shape.options.findIndex((option) => option.kind !== 'value' || (option.value ?? undefined) !== undefined),
  );
  return [[shape.name, at], ...fullestChoices(shape.options[at] as Shape)];
}

/** The code for a data source, a manager or a repository, if the type is one of TypeORM's. */
export function providedFor(
  type: TS.Type,
  program: Program,
  dataSource: DataSource,
): (Form & { kind: 'value' }) | undefined {
  const name = program.packageOf(type.symbol) === 'typeorm' ? type.symbol.name : '';
  if (name === 'DataSource' || name === 'Connection')
    return { kind: 'value', value: dataSource, code: () => 'dataSource' };
  if (name === 'EntityManager')
    return { kind: 'value', value: dataSource.manager, code: () => 'dataSource.manager' };
  if (name !== 'Repository' && name !== 'TreeRepository') return undefined;
  const entity = program.checker.getTypeArguments(type as TS.TypeReference)[0]?.symbol?.name ?? '';
  if (!dataSource.hasMetadata(entity)) return undefined;
  const { target } = dataSource.getMetadata(entity);
  return {
    kind: 'value',
    value: dataSource[`get${name}`](target),
    code: (imports) => `dataSource.get${name}(${imports.loaded(target, entity)})`,
  };
}

/** Types may refer to themselves. */
const MOST_DEPTH = 4;
const MOST_OPTIONS = 12;
const SCALARS = ['string', 'number', 'bigint'];

/** Reads the parameters of one method, and gives each of their parts a name of its own. */
export class ShapeReader {
  private readonly names = new Set<string>();

  constructor(
    private readonly program: Program,
    private readonly dataSource: DataSource,
    private readonly warnings: Problem[],
  ) {}

  private name(noun: string): string {
    const name = variableName(noun, this.names);
    this.names.add(name);
    return name;
  }

  private choice(noun: string, options: readonly Shape[]): Shape | undefined {
    return options.length > 1
      ? { kind: 'choice', name: this.name(`${noun} form`), options: options.slice(0, MOST_OPTIONS) }
      : options[0];
  }

  /** Undefined if no value of the type can be made, as for a function. */
  read(type: TS.Type, noun: string, depth = 0, validators: Validators = NO_VALIDATORS): Shape | undefined {
    const { ts, checker } = this.program;
    const value = (given: unknown, code?: Code): Form => ({
      kind: 'value',
      value: given,
      code: code ?? (() => literalCode(given)),
    });
    if (type.isUnion())
      return this.choice(
        noun,
        type.types.flatMap((each) => this.read(each, noun, depth, validators) ?? []),
      );
    if (type.flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Void)) return value(undefined);
    if (type.flags & ts.TypeFlags.Null) return value(null);
    if (type.flags & ts.TypeFlags.BooleanLiteral) return value(checker.typeToString(type) === 'true');
    if (type.isStringLiteral() || type.isNumberLiteral())
      return value(type.value, this.program.memberCode(type));
    const name =
      type.flags & (ts.TypeFlags.Any | ts.TypeFlags.Unknown) ? 'string' : checker.typeToString(type);
    if (SCALARS.includes(name) || name === 'Date')
      return { kind: 'input', name: this.name(noun), type: name, decorators: validators.ofScalar };
    const provided = providedFor(type, this.program, this.dataSource);
    if (provided || depth > MOST_DEPTH || type.getCallSignatures().length > 0) return provided;
    if (type.isClass() && this.dataSource.hasMetadata(type.symbol.name))
      return { kind: 'row', name: this.name(`given ${noun}`), entity: type.symbol.name };
    const item = checker.isArrayType(type) ? type.getNumberIndexType() : undefined;
    return item ? this.list(item, noun, depth, validators) : this.object(type, noun, depth);
  }

  private list(
    item: TS.Type,
    noun: string,
    depth: number,
    { least, most, ofItem }: Validators,
  ): Shape | undefined {
    const lengths = [...new Set([1, 2, 0].map((length) => Math.min(Math.max(length, least), most)))];
    const validators = { ...NO_VALIDATORS, ofScalar: ofItem, ofItem };
    const items = Array.from(
      { length: Math.max(...lengths) },
      (_, at) => this.read(item, `${noun} ${at + 1}`, depth + 1, validators) ?? [],
    ).flat();
    return this.choice(
      noun,
      lengths.map((length) => ({ kind: 'list', items: items.slice(0, length) })),
    );
  }

  private object(type: TS.Type, noun: string, depth: number): Shape | undefined {
    const { ts, checker } = this.program;
    const all = type.getProperties();
    const fields = all.filter(({ flags }) => !(flags & (ts.SymbolFlags.Method | ts.SymbolFlags.GetAccessor)));
    const importable = fields.length < all.length ? this.program.importableOf(type.symbol) : undefined;
    if (fields.length < all.length && !(importable && type.isClass())) return undefined;
    const properties = fields.flatMap((field) => {
      const name = depth === 0 ? field.name : `${noun} ${field.name}`;
      const shape = this.read(
        checker.getTypeOfSymbol(field),
        name,
        depth + 1,
        validatorsOf(field.valueDeclaration, this.program, this.warnings),
      );
      return shape ? [[field.name, shape] as const] : [];
    });
    return properties.length === fields.length
      ? { kind: 'object', properties, class: importable }
      : undefined;
  }
}
