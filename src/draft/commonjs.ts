import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import type TS from 'typescript';
import { InputError } from '../model/problem';
import { shortPath } from '../project/files';
import type { TypeScript } from '../project/typescript/options';

/** As long as `import.meta`, so that the source map still holds. */
const META = '_importMeta';

/** Mends what the compiler leaves of an ES module in its CommonJS output. Throws `InputError` if that cannot be done. */
export function asCommonJs(ts: TypeScript, code: string, file: string): string {
  const source = ts.createSourceFile(file, code, ts.ScriptTarget.Latest, false, ts.ScriptKind.JS);
  let text = code;
  const visit = (node: TS.Node, isTopLevel: boolean): void => {
    if (isTopLevel && (ts.isAwaitExpression(node) || (ts.isForOfStatement(node) && node.awaitModifier))) {
      const cause = 'It has a top-level await, and draft loads modules without waiting.';
      throw new InputError([
        { place: { file: shortPath(file) }, cause, fix: 'Move it into a function, or export the promise.' },
      ]);
    }
    if (ts.isMetaProperty(node) && node.keywordToken === ts.SyntaxKind.ImportKeyword)
      text = text.slice(0, node.getStart(source)) + META + text.slice(node.end);
    node.forEachChild((child) => visit(child, isTopLevel && !ts.isFunctionLike(node)));
  };
  visit(source, true);
  if (text === code) return code;
  // The module may declare `__dirname`, `__filename` or `require` itself, which a block allows.
  const meta = JSON.stringify({ url: pathToFileURL(file).href, filename: file, dirname: dirname(file) });
  return text
    .replace(/^"use strict";/, () => `"use strict"; const ${META} = ${meta}; {`)
    .replace(/^(?=\/\/# sourceMappingURL=)/m, '}\n');
}
