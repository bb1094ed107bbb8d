#include "models/symbol_rows.h"

#include "models/labels.h"

#include <QStringList>
#include <QThreadPool>

#include <algorithm>

namespace loadlens::ui {
namespace {

using Kind = SymbolRow::Kind;

class Filter {
public:
    explicit Filter(const QString& text) : words_(text.simplified().toUtf8().split(' ')) {}

    bool passes(std::initializer_list<std::string_view> texts) const {
        return std::ranges::all_of(words_, [&](const QByteArray& word) {
            // As Latin-1, which spares converting each name; other letters then match in their own case.
            return std::ranges::any_of(texts, [&](std::string_view text) {
                return word.isEmpty() ||
                       QLatin1String(QByteArrayView(text)).contains(QLatin1String(word), Qt::CaseInsensitive);
            });
        });
    }

private:
    QByteArrayList words_;
};

std::string folderOf(const Module& module) {
    const std::string path = module.path.value_or("");
    return path.substr(0, path.find_last_of("/\\") + 1);
}

bool fails(const Symbol& symbol) {
    return symbol.binding >= Binding::LibraryMissing;
}

QString stateOf(const Symbol& symbol) {
    static const QStringList states = {"found", "not checked", "library missing", "unresolved"};
    return states[static_cast<int>(symbol.binding)] + (symbol.optional ? ", optional" : "");
}

/// Numbers are padded, so that GLIBC_2.14 follows GLIBC_2.2.
QString naturalKey(const QString& text) {
    QString key;
    QString digits;
    for (const QChar letter : text + ' ') {
        if (letter.isDigit()) {
            digits += letter;
            continue;
        }
        key += (digits.isEmpty() ? digits : digits.rightJustified(10, '0')) + letter;
        digits.clear();
    }
    return key;
}

void sortRows(SymbolRows& result) {
    const auto column = result.query.sortBy;
    if (!column) {
        std::ranges::stable_sort(result.rows, {}, [&](const SymbolRow& row) {
            const bool failing = row.kind == Kind::Import && fails(*row.symbol);
            return row.kind == Kind::Library ? 0
                   : failing                 ? 4 - static_cast<int>(result.tone(row))
                                             : 4 + static_cast<int>(row.kind);
        });
        return;
    }
    std::vector<std::pair<QString, SymbolRow>> keyed;
    keyed.reserve(result.rows.size());
    for (const SymbolRow& row : result.rows) {
        const QString text = result.text(row, *column);
        keyed.emplace_back(column == SymbolColumn::Version ? naturalKey(text) : text.toLower(), row);
    }
    std::ranges::stable_sort(keyed, [&](const auto& a, const auto& b) {
        return result.query.order == Qt::AscendingOrder ? a.first < b.first : b.first < a.first;
    });
    std::ranges::transform(keyed, result.rows.begin(), [](const auto& entry) { return entry.second; });
}

void show(SymbolRows& result, std::initializer_list<SymbolColumn> columns) {
    for (const SymbolColumn column : columns)
        result.columns.set(static_cast<std::size_t>(column));
}

/// For a library without a readable file: what its importers take from it.
std::vector<SymbolRow> askedOf(SymbolSource& source, ModuleId library, const std::stop_token& stop) {
    std::vector<ModuleId> importers;
    for (const EdgeId edge : source.diagnosis->modules[library].neededBy)
        importers.push_back(source.diagnosis->report.edges[edge].from);
    std::ranges::sort(importers);
    importers.erase(std::unique(importers.begin(), importers.end()), importers.end());
    std::vector<SymbolRow> rows;
    for (const ModuleId importer : importers)
        for (const Symbol& symbol : source.tables.of(importer, stop).imports)
            if (symbol.provider == library)
                rows.push_back({Kind::Import, importer, &symbol});
    return rows;
}

void listModule(SymbolRows& result, const std::stop_token& stop) {
    const SymbolQuery& query = result.query;
    const ModuleSymbols& symbols = result.source->tables.of(query.module, stop);
    const bool imports = query.list == SymbolList::Imports;
    const bool asked = !imports && !symbols.whyUnread.empty();
    for (const Symbol& symbol : imports ? symbols.imports : symbols.exports)
        result.rows.push_back({imports ? Kind::Import : Kind::Export, query.module, &symbol});
    if (asked)
        result.rows = askedOf(*result.source, query.module, stop);

    show(result, {SymbolColumn::Name});
    if (imports || asked)
        show(result, {SymbolColumn::State, asked ? SymbolColumn::Module : SymbolColumn::Library});
    std::size_t failing = 0;
    for (const SymbolRow& row : result.rows) {
        failing += fails(*row.symbol) ? 1 : 0;
        if (!asked && !row.symbol->library.empty())
            show(result, {SymbolColumn::Library});
        if (!row.symbol->version.empty())
            show(result, {SymbolColumn::Version});
    }
    const std::size_t all = result.rows.size();
    std::erase_if(result.rows, [&, filter = Filter(query.filter)](const SymbolRow& row) {
        const Symbol& symbol = *row.symbol;
        return (query.unresolvedOnly && !fails(symbol)) ||
               !filter.passes({symbol.name, symbol.demangled, symbol.library, symbol.version});
    });

    QStringList parts;
    if (!symbols.whyUnread.empty())
        parts << toQString(symbols.whyUnread);
    if (asked && all > 0)
        parts << "Its importers ask it for " + counted(all, "symbol") + '.';
    else if (symbols.whyUnread.empty())
        parts << counted(all, imports ? "import" : "export") +
                     (failing > 0 ? QString(", %1 unresolved.").arg(failing) : ".");
    if (result.rows.size() != all)
        parts << QString("%1 shown.").arg(result.rows.size());
    result.summary = parts.join(' ');
}

void searchModules(SymbolRows& result, const std::stop_token& stop) {
    const Filter filter(result.query.filter);
    const auto& modules = result.source->diagnosis->report.modules;
    const std::size_t libraries = result.rows.size();
    std::size_t unread = 0;
    result.source->tables.readAll(stop);
    for (ModuleId module = 0; module < modules.size(); ++module) {
        const ModuleSymbols& symbols = result.source->tables.of(module, stop);
        unread += isUsable(modules[module]) && !symbols.whyUnread.empty() ? 1 : 0;
        for (const Kind kind : {Kind::Export, Kind::Import})
            for (const Symbol& symbol : kind == Kind::Export ? symbols.exports : symbols.imports)
                if (filter.passes({symbol.name, symbol.demangled}))
                    result.rows.push_back({kind, module, &symbol});
    }
    result.summary = counted(libraries, "library") + " and " +
                     counted(result.rows.size() - libraries, "symbol") + " found.";
    if (unread > 0)
        result.summary += " The symbols of " + counted(unread, "library") + " are not known.";
}

} // namespace

std::shared_ptr<SymbolSource> SymbolSource::make(const DiagnosisPtr& diagnosis, SymbolTables::Source source) {
    return {new SymbolSource{diagnosis, SymbolTables(diagnosis->report, source)},
            [](SymbolSource* old) { QThreadPool::globalInstance()->start([old] { delete old; }); }};
}

QString SymbolRows::text(const SymbolRow& row, SymbolColumn column) const {
    const Module& module = source->diagnosis->report.modules[row.module];
    const Symbol* symbol = row.symbol;
    switch (column) {
    case SymbolColumn::Name:
        return toQString(!symbol ? module.name : query.demangled ? symbol->readable() : symbol->name);
    case SymbolColumn::Kind: return !symbol ? "library" : row.kind == Kind::Export ? "export" : "import";
    case SymbolColumn::Module: return toQString(symbol ? module.name : folderOf(module));
    case SymbolColumn::Library: return symbol ? toQString(symbol->library) : QString();
    case SymbolColumn::Version: return toQString(symbol ? symbol->version : module.version);
    default:
        return !symbol                    ? troubleOfModule(*source->diagnosis, row.module)
               : row.kind == Kind::Import ? stateOf(*symbol)
                                          : QString();
    }
}

Tone SymbolRows::tone(const SymbolRow& row) const {
    const Diagnosis& diagnosis = *source->diagnosis;
    if (!row.symbol)
        return toneOfTrouble(diagnosis, row.module);
    if (!fails(*row.symbol))
        return Tone::Plain;
    const auto edge = row.symbol->edge;
    Tone blame = edge ? diagnosis.edges[*edge].blame : diagnosis.modules[row.module].fault;
    // ELF does not say which of the missing libraries owes a symbol.
    if (!edge && row.symbol->binding == Binding::LibraryMissing)
        for (const EdgeId need : diagnosis.modules[row.module].needs)
            blame = std::max(blame, diagnosis.edges[need].path);
    return row.symbol->optional ? Tone::Note : std::max(blame, Tone::Note);
}

SymbolRows findLibraries(const std::shared_ptr<SymbolSource>& source, const SymbolQuery& query) {
    SymbolRows result{.source = source, .query = query, .summary = "Reading the symbols…"};
    show(result, {SymbolColumn::Name, SymbolColumn::Kind, SymbolColumn::Module, SymbolColumn::State});
    const Filter filter(query.filter);
    const auto& modules = source->diagnosis->report.modules;
    // A folder's name would otherwise find every library in it.
    const bool byPath = query.filter.contains('/') || query.filter.contains('\\');
    for (ModuleId module = 0; module < modules.size(); ++module)
        if (filter.passes({byPath ? modules[module].path.value_or("") : modules[module].name}))
            result.rows.push_back({Kind::Library, module});
    return result;
}

SymbolRows findSymbols(const std::shared_ptr<SymbolSource>& source, const SymbolQuery& query,
                       const std::stop_token& stop) {
    SymbolRows result{.source = source, .query = query};
    if (query.list != SymbolList::Search) {
        listModule(result, stop);
    } else {
        result = findLibraries(source, query);
        if (query.filter.trimmed().isEmpty())
            result.summary = counted(result.rows.size(), "library") + ". Type to search their symbols too.";
        else
            searchModules(result, stop);
    }
    sortRows(result);
    return result;
}

} // namespace loadlens::ui
