import { expressionsOf } from '../../model/case';
import { children, inputsOf, type Expr } from '../../model/expression';
import { declarationOf } from '../entities/declaration';
import type { Translation } from './translate';
import { encodingOf, TYPES, variableOf, type Origin, type Variable } from './translate/narrow';

type Variables = ReadonlyMap<string, Variable>;

/** A path's translation, and a way to translate it again with some inputs replaced. */
export interface Translatable {
  readonly translation: Translation;
  readonly again: (variables: Variables) => Translation;
}

/** Bounds the work on a path that is unsupported whatever its inputs are. */
const MOST_GUESSES = 64;

/**
 * The inputs that neither a decorator nor anything that they met has given a type. They are numbers by default, and
 * stay so when read as the first release did.
 */
function untyped({ context }: Translation): Variable[] {
  return [...context.variables.values()].filter(
    ({ property, origin, field }) =>
      !property.typed &&
      !property.asFirstRead &&
      !origin &&
      field.domain.kind === 'number' &&
      (property.annotated ?? String) === String,
  );
}

function retyped({ property, field }: Variable, type: Origin): Variable {
  return variableOf(property, field.name, type.field);
}

function replacing({ translation, again }: Translatable, changed: readonly Variable[]): Translatable {
  if (changed.length === 0) return { translation, again };
  const variables = new Map(translation.context.variables);
  for (const variable of changed) variables.set(variable.field.name, variable);
  return { translation: again(variables), again };
}

function isSound({ unsupported, mistakes }: Translation): boolean {
  return !unsupported && mistakes.length === 0;
}

/** Ways to give other types to `count` of the inputs, text first. */
function* guesses(open: readonly Variable[], count: number): Generator<Variable[]> {
  if (count === 0) return yield [];
  for (const type of [TYPES.text, TYPES.timestamp]) {
    for (const [at, variable] of open.entries())
      for (const rest of guesses(open.slice(at + 1), count - 1)) yield [retyped(variable, type), ...rest];
  }
}

/** If the path cannot be read with numbers for its untyped inputs, as `LOWER(:email)` cannot, tries other types. */
function withReadableTypes(path: Translatable): Translatable {
  const open = untyped(path.translation);
  let [best, tried] = [path, 0];
  for (let count = 1; count <= open.length; count++) {
    for (const guess of guesses(open, count)) {
      if (isSound(best.translation) || tried++ === MOST_GUESSES) return best;
      const next = replacing(path, guess);
      if (isSound(next.translation) || next.translation.steps.length > best.translation.steps.length)
        best = next;
    }
  }
  return best;
}

/** The inputs that are computed with, ordered, or compared with anything but another input. */
function inputsUsedAsValues(expr: Expr): string[] {
  const isEquality = expr.kind === 'compare' && (expr.op === '=' || expr.op === '!=');
  if ((isEquality || expr.kind === 'isNull') && children(expr).every(({ kind }) => kind === 'input'))
    return [];
  return expr.kind === 'input' ? [expr.name] : children(expr).flatMap(inputsUsedAsValues);
}

function usedInputs({ steps }: Translation, inputsIn: (expr: Expr) => Iterable<string>): Set<string> {
  return new Set(steps.flatMap(expressionsOf).flatMap((expr) => [...inputsIn(expr)]));
}

/** The inputs that are declared as strings, and that the path does not use as numbers, become text. */
function withDeclaredText(path: Translatable): Translatable {
  const numeric = usedInputs(path.translation, inputsUsedAsValues);
  const texts = untyped(path.translation).filter(
    ({ property, field }) => property.annotated === String && !numeric.has(field.name),
  );
  const next = replacing(
    path,
    texts.map((variable) => retyped(variable, TYPES.text)),
  );
  return isSound(next.translation) ? next : path;
}

/** An input that meets a transformer is held as the column holds it, so it can be filled only as the column is. */
function fillable(variable: Variable): Variable[] {
  const { field, origin } = variable;
  const encoding = encodingOf(origin);
  if (!encoding || field.oneOf || variable.originals) return [variable];
  const { transformed } = encoding.column;
  return transformed ? [{ ...variable, field: Object.assign({ transformed }, field) }] : [];
}

/**
 * An input that meets no column on one path takes the type that it has on another, since the application may
 * query with it where the scenario says nothing. Other types are taken only by a path that does not use the input.
 */
function withSharedTypes(paths: readonly Translatable[]): Translatable[] {
  const all = paths.flatMap(({ translation }) => [...translation.context.variables.values()]);
  const firstByName = (some: readonly Variable[]): Variables =>
    new Map(some.toReversed().map((variable) => [variable.field.name, variable]));
  const ofColumns = firstByName(all.filter(({ origin }) => origin?.column && !encodingOf(origin)));
  const ofOtherUses = firstByName(
    all.filter(({ field }) => field.domain.kind !== 'number').flatMap(fillable),
  );
  return paths.map((path) => {
    const { variables } = path.translation.context;
    const used = usedInputs(path.translation, inputsOf);
    const unused = untyped(path.translation).filter(({ field }) => !used.has(field.name));
    return replacing(path, [
      ...unused.flatMap(({ field }) => ofOtherUses.get(field.name) ?? []),
      ...[...ofColumns.values()].filter(({ field }) => !variables.get(field.name)?.origin),
    ]);
  });
}

/** Drivers give exact numbers as strings, and so should an input of no known type that stands for one. */
function spelledAsItsColumn(variable: Variable): Variable {
  const { property, origin, field } = variable;
  const { column } = origin ?? {};
  if (property.typed || property.annotated || !column?.metadata || column.metadata.transformer)
    return variable;
  const { domain } = field;
  const { designType } = declarationOf(column.metadata.target, column.metadata.propertyName);
  // Applications often pass a decimal as a number, so only the entity's own `string` speaks for text there.
  const isInteger = domain.kind === 'number' && domain.scale === 0 && !domain.decimal;
  const isText = domain.kind === 'number' && (designType === String || (isInteger && designType !== Number));
  return isText ? { ...variable, toProperty: (plain) => column.toProperty(plain) ?? undefined } : variable;
}

/** The translations of a scenario's paths, with a type for each input whose decorators give it none. */
export function inferTypes(paths: readonly Translatable[]): Translation[] {
  return withSharedTypes(paths.map(withReadableTypes))
    .map(withDeclaredText)
    .map(({ translation }) => {
      const { variables } = translation.context;
      for (const [name, variable] of variables) variables.set(name, spelledAsItsColumn(variable));
      return translation;
    });
}
