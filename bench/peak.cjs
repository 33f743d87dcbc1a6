// Preloaded into a measured process: writes its peak memory, in kB, to file descriptor 3.
if (require('node:worker_threads').isMainThread)
  process.on('exit', () => require('node:fs').writeSync(3, String(process.resourceUsage().maxRSS)));
