import type TS from 'typescript';
import type { Code } from './code/imports';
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

/** An argument's code, with a constant's value in place of its name. Undefined if it needs the file that it stands in. */
function portable(node: TS.Node, program: Program): string | undefined {
  const { ts, checker } = program;
  const type = checker.getTypeAtLocation(node);
  if (type.isStringLiteral() || type.isNumberLiteral()) return literalCode(type.value);
  const isFree = (part: TS.Node): boolean =>
    ts.isPropertyAssignment(part)
      ? isFree(part.initializer)
      : ts.isIdentifier(part) || ts.forEachChild(part, isFree) === true;
  if (!isFree(node)) return node.getText();
  const items = checker.isTupleType(type) ? checker.getTypeArguments(type as TS.TypeReference) : [];
  const values = items.flatMap((item) =>
    item.isStringLiteral() || item.isNumberLiteral() ? [literalCode(item.value)] : [],
  );
  return values.length > 0 ? `[${values.join(', ')}]` : undefined;
}

export function validatorsOf(property: TS.Declaration | undefined, program: Program): Validators {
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
    const args = expression.arguments.filter((arg) => !isOptions(arg)).map((arg) => portable(arg, program));
    return args.includes(undefined)
      ? []
      : [{ name: declared.name, args, isEach: /\beach\s*:\s*true/.test(options) }];
  });
  const codes = (isEach: boolean): Code[] =>
    calls
      .filter((call) => call.isEach === isEach && !OF_THE_FORM.test(call.name))
      .map(
        ({ name, args }) =>
          (imports) =>
            `@${imports.from('class-validator', name)}(${args.join(', ')})`,
      );
  const sizes = (...names: string[]): number[] =>
    calls.filter(({ name }) => names.includes(name)).map(({ args }) => Number(args[0] ?? 1));
  return {
    ofScalar: codes(false),
    ofItem: codes(true),
    least: Math.max(0, ...sizes('ArrayMinSize', 'ArrayNotEmpty')),
    most: Math.min(...sizes('ArrayMaxSize')),
  };
}
