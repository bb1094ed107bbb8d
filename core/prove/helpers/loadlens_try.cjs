// Takes the steps of a try in a real Node. records.h has the protocol.
"use strict";

const fs = require("fs");
const path = require("path");
const { createRequire } = require("module");
const { pathToFileURL } = require("url");

const folder = process.argv[2];
// Some packages read the command line as they load.
process.argv.length = 2;

function tell(kind, text) {
    fs.appendFileSync(path.join(folder, "results"), [kind, "0", "0", text.split("\0").join(" ").replace(/\s*\n\s*/g, " "), ""].join("\0"));
}

// A package often puts the loader's words aside, and throws an error of its own.
let refusal = null;
const dlopen = process.dlopen;
process.dlopen = function (...words) {
    try {
        return dlopen.apply(this, words);
    } catch (error) {
        refusal = refusal || error;
        throw error;
    }
};

// By its name and from beside it, so that its own "exports" decide.
async function requirePackage(packageFolder) {
    const at = packageFolder.lastIndexOf(path.sep + "node_modules" + path.sep);
    const name = packageFolder.slice(at + "/node_modules/".length).split(path.sep).join("/");
    const beside = createRequire(path.join(packageFolder.slice(0, at + 1), "index.js"));
    try {
        beside(name);
    } catch (error) {
        if (error.code !== "ERR_REQUIRE_ESM" && error.code !== "ERR_REQUIRE_ASYNC_MODULE") throw error;
        await import(pathToFileURL(beside.resolve(name)).href);
    }
}

async function main() {
    const fields = fs.readFileSync(path.join(folder, "steps"), "utf8").split("\0");
    tell("ready", "");
    for (let i = 0; i + 3 < fields.length; i += 4) {
        const [kind, , , text] = fields.slice(i, i + 4);
        refusal = null;
        try {
            if (kind === "require") await requirePackage(text);
            else process.dlopen({ exports: {} }, path.toNamespacedPath(text));
            tell("loaded", "");
        } catch (error) {
            const cause = refusal || error;
            const hasNoMain = !refusal && /^(ERR_PACKAGE_PATH_NOT_EXPORTED|MODULE_NOT_FOUND)$/.test(error.code) &&
                (error.requireStack || []).length <= 1;
            tell(refusal ? "failed" : hasNoMain ? "absent" : "threw", String(cause && cause.message ? cause.message : cause));
        }
    }
    // An add-on's threads and exit handlers must not turn a good load into a hang.
    process.reallyExit(0);
}

main();
