import { isMainThread } from 'node:worker_threads';
import { hookImport, hookRequire } from './project/typescript/hooks';

// Node preloads this file in the thread that runs the import hooks too, which must not start another.
if (isMainThread) hookImport();
else hookRequire();
