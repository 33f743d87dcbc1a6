import type TS from 'typescript';
import type { TypeScript } from './options';

// Most of a compiler's time goes on reading the declarations of packages. A file's output depends on other files
// in four places only: decorator metadata, uses of a `const enum`, initializers of enums, and exports of names that
// may be types. A file with none of these compiles to the same code with no other file read.

const GLOBAL_OR_INLINED = /\bdeclare\s+(global|module)\b|\bconst\s+enum\b|^\s*\/\/\/\s*<reference\b/m;
const REEXPORT = /\bexport\s*[*{=]/;
const MODULE = /^\s*(import|export)\s/m;

/**
 * Whether a file may declare something that changes the output of files that do not ask for its types. It looks
 * at the text, so that the compiler need not load, and errs towards yes.
 */
export function mayAffectOtherFiles(text: string): boolean {
  return GLOBAL_OR_INLINED.test(text) || REEXPORT.test(text) || !MODULE.test(text);
}

function descendants(source: TS.SourceFile): TS.Node[] {
  const nodes: TS.Node[] = [source];
  for (const node of nodes) node.forEachChild((child) => void nodes.push(child));
  return nodes;
}

/** The members of the file's `const enum`s, which the compiler replaces with their values wherever they are used. */
export function inlinedNamesIn(ts: TypeScript, source: TS.SourceFile): string[] {
  if (!/\bconst\s+enum\b/.test(source.text)) return [];
  return descendants(source)
    .filter((node) => ts.isEnumDeclaration(node))
    .filter((node) => ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Const)
    .flatMap(({ members }) => members.flatMap(({ name }) => ('text' in name ? name.text : [])));
}

/** The module that each imported name comes from. */
function importedNames(ts: TypeScript, { statements }: TS.SourceFile): Map<string, string> {
  const names = statements.filter(ts.isImportDeclaration).flatMap(({ importClause, moduleSpecifier }) => {
    const bindings = importClause?.namedBindings;
    const named = bindings && ts.isNamedImports(bindings) ? bindings.elements : [bindings];
    const from = (moduleSpecifier as TS.StringLiteral).text;
    return [importClause, ...named].flatMap((each) => (each?.name ? [[each.name.text, from] as const] : []));
  });
  return new Map(names);
}

/** Whether the constructor that decorator metadata records for a type can be told from how the type is written. */
function isEvident(ts: TypeScript, type: TS.TypeNode, isImported: (name: string) => boolean): boolean {
  if (ts.isUnionTypeNode(type)) return type.types.every((each) => isEvident(ts, each, () => true));
  if (ts.isTypeReferenceNode(type))
    return ts.isIdentifier(type.typeName) && type.typeName.text === 'Date' && !isImported('Date');
  return ts.isToken(type) || ts.isLiteralTypeNode(type) || ts.isArrayTypeNode(type);
}

/** The members whose types a class's decorator metadata records. */
function membersWithMetadata(ts: TypeScript, node: TS.ClassLikeDeclaration): TS.ClassElement[] {
  const isDecorated = (each: TS.Node): boolean => ts.canHaveDecorators(each) && !!ts.getDecorators(each);
  return node.members.filter(
    (member) =>
      isDecorated(ts.isConstructorDeclaration(member) ? node : member) ||
      (ts.isFunctionLike(member) && member.parameters.some(isDecorated)),
  );
}

function dependsOnValues(ts: TypeScript, node: TS.Node, inlinedNames: ReadonlySet<string>): boolean {
  if (ts.isPropertyAccessExpression(node)) return inlinedNames.has(node.name.text);
  if (ts.isElementAccessExpression(node))
    return ts.isStringLiteralLike(node.argumentExpression) && inlinedNames.has(node.argumentExpression.text);
  if (ts.isEnumMember(node))
    return node.initializer !== undefined && !ts.isLiteralExpression(node.initializer);
  if (ts.isExportAssignment(node))
    return ts.isIdentifier(node.expression) || ts.isPropertyAccessExpression(node.expression);
  return ts.isImportEqualsDeclaration(node) || ts.isExportDeclaration(node);
}

/**
 * The text to compile without the rest of the program, or undefined if the file needs the rest. Nothing reads the
 * metadata of `@Case` and `@Flow` methods, so their types are blanked out, with every position kept.
 */
export function standaloneText(
  ts: TypeScript,
  source: TS.SourceFile,
  inlinedNames: ReadonlySet<string>,
): string | undefined {
  if (source.isDeclarationFile || mayAffectOtherFiles(source.text)) return undefined;
  const nodes = descendants(source);
  if (nodes.some((node) => dependsOnValues(ts, node, inlinedNames))) return undefined;
  const imported = importedNames(ts, source);
  const isOurs = ({ expression }: TS.Decorator): boolean =>
    ts.isCallExpression(expression) &&
    ts.isIdentifier(expression.expression) &&
    imported.get(expression.expression.text) === 'typeorm-scenarios';

  let { text } = source;
  for (const member of nodes.filter(ts.isClassLike).flatMap((node) => membersWithMetadata(ts, node))) {
    // An accessor's type may be written on its other half, and a rest parameter records the type of its items.
    if (ts.isAccessor(member)) return undefined;
    const parameters = ts.isFunctionLike(member) ? member.parameters : [];
    if (parameters.some((each) => each.dotDotDotToken)) return undefined;
    const isCase = ts.isMethodDeclaration(member) && ts.getDecorators(member)?.every(isOurs);
    for (const { type } of [member as { type?: TS.TypeNode }, ...parameters]) {
      if (!type || isEvident(ts, type, (name) => imported.has(name))) continue;
      if (!isCase) return undefined;
      // The colon comes just before the type.
      const start = type.pos - 1;
      text = text.slice(0, start) + text.slice(start, type.end).replace(/./g, ' ') + text.slice(type.end);
    }
  }
  return text;
}
