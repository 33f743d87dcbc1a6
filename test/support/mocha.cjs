// mocha's own program is an ES module, which a process can run only once.
void require('mocha/lib/cli/cli.js').main();
