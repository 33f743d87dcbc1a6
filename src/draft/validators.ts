import type TS from 'typescript';
import type { Problem } from '../model/problem';
import { Imports, type Code } from './code/imports';
import { literalCode } from './code/terms';
import type { Program } from './program';

/** What class-validator's decorators say of a property, for the input that stands for it. */
export interface Validators {
  readonly ofScalar: readonly Code[];
  readonly ofItem: readonly Code[];
  /** The bounds of a list's length. */
  readonly least: number;
  readonly most: number;
}

/** These speak of the argument's form, which each case chooses. */
const OF_THE_FORM = /^(IsOptional|IsDefined|Allow|IsArray|IsObject|Array\w+|Validate\w*)$/;

/** Follows no more constants than this, which also ends a cycle. */
const MOST_DEPTH = 5;

/** The code for a name, in another file: a global as it is, a constant's own code, or an import. */
function portableName(name: TS.Identifier, program: Program, depth: number): Code | undefined {
  const { ts, checker } = program;
  const found = checker.getSymbolAtLocation(name);
  const symbol = found && program.resolved(found);
  const declaration = symbol?.valueDeclaration;
  if (!declaration) return name.text === 'undefined' ? () => name.text : undefined;
  if (!ts.isExternalModule(declaration.getSourceFile())) return () => name.text;
  const importable = program.importableOf(symbol);
  if (importable) return (imports) => imports.of(importable, name.text);
  const isConstant =
    ts.isVariableDeclaration(declaration) && ts.getCombinedNodeFlags(declaration) & ts.NodeFlags.Const;
  const inner =
    isConstant &&
    declaration.initializer &&
    depth < MOST_DEPTH &&
    portable(declaration.initializer, program, depth + 1);
  return inner
    ? (imports) => (depth === 0 && ts.isCallExpression(name.parent) ? inner(imports) : `(${inner(imports)})`)
    : undefined;
}

/** An expression's code, for another file. Undefined if it needs something that only its own file has. */
function portable(node: TS.Node, program: Program, depth = 0): Code | undefined {
  const { ts, checker } = program;
  const type = ts.isExpression(node) ? checker.getTypeAtLocation(node) : undefined;
  const isKey =
    (ts.isPropertyAccessExpression(node.parent) || ts.isPropertyAssignment(node.parent)) &&
    node.parent.name === node;
  if (isKey || ts.isTypeNode(node)) return () => node.getText();
  if (type?.isStringLiteral() || type?.isNumberLiteral()) return () => literalCode(type.value);
  if (ts.isIdentifier(node)) return portableName(node, program, depth);
  if (ts.isFunctionLike(node) || ts.isShorthandPropertyAssignment(node)) return undefined;
  const children: TS.Node[] = [];
  node.forEachChild((child) => void children.push(child));
  const codes = children.flatMap((child) => portable(child, program, depth) ?? []);
  if (codes.length < children.length) return undefined;
  const between = (from: number, to: number): string => node.getSourceFile().text.slice(from, to);
  return (imports) =>
    children
      .map(
        (child, at) =>
          between(children[at - 1]?.end ?? node.getStart(), child.getStart()) + codes[at]?.(imports),
      )
      .join('') + between(children.at(-1)?.end ?? node.getStart(), node.end);
}

export const NO_VALIDATORS: Validators = { ofScalar: [], ofItem: [], least: 0, most: Infinity };

/** A validator that cannot be copied gets a warning. */
export function validatorsOf(
  property: TS.Declaration | undefined,
  program: Program,
  warnings: Problem[],
): Validators {
  const { ts, checker } = program;
  const decorators = property && ts.canHaveDecorators(property) ? (ts.getDecorators(property) ?? []) : [];
  const calls = decorators.flatMap(({ expression }) => {
    const symbol = ts.isCallExpression(expression)
      ? checker.getSymbolAtLocation(expression.expression)
      : undefined;
    const declared = symbol && program.resolved(symbol);
    if (!declared || !ts.isCallExpression(expression) || program.packageOf(declared) !== 'class-validator')
      return [];
    const isOptions = (arg: TS.Node): boolean =>
      ts.isObjectLiteralExpression(arg) && /\b(each|message|groups)\b/.test(arg.getText());
    const options = expression.arguments.find(isOptions)?.getText() ?? '';
    const { name } = declared;
    const given = name.startsWith('Validate') ? [] : expression.arguments.filter((arg) => !isOptions(arg));
    const args = given.flatMap((arg) => portable(arg, program) ?? []);
    if (args.length === given.length) return [{ name, args, isEach: /\beach\s*:\s*true/.test(options) }];
    warnings.push({
      place: program.placeOf(expression),
      cause: `@${name} is not copied to the drafted input, which may therefore break it.`,
      fix: 'Export what its arguments name.',
    });
    return [];
  });
  const codes = (isEach: boolean): Code[] =>
    calls
      .filter((call) => call.isEach === isEach && !OF_THE_FORM.test(call.name))
      .map(
        ({ name, args }) =>
          (imports) =>
            `@${imports.from('class-validator', name)}(${args.map((arg) => arg(imports)).join(', ')})`,
      );
  const sizes = (...names: string[]): number[] =>
    calls
      .filter(({ name }) => names.includes(name))
      .map(({ args }) => Number(args[0]?.(new Imports('')) ?? 1))
      .filter(Number.isInteger);
  return {
    ofScalar: codes(false),
    ofItem: codes(true),
    least: Math.max(0, ...sizes('ArrayMinSize', 'ArrayNotEmpty')),
    most: Math.min(...sizes('ArrayMaxSize')),
  };
}
