#include "model/text.h"
#include "report/rows.h"
#include "share/sketch.h"

#include <cmath>

namespace loadlens {
namespace {

using layout::Point;

constexpr double margin = 16;
constexpr double lineHeight = 20;
constexpr double nodeHeight = 26;
constexpr double padding = 10;
constexpr double arrowLength = 7;
/// From a line's middle down to its baseline.
constexpr double baselineDrop = 4.5;

/// Characters from U+3000 on, such as Chinese ones and emoji, take two cells.
double widthOf(std::string_view text) {
    double cells = 0;
    for (const char c : text)
        if (const auto byte = static_cast<unsigned char>(c); (byte & 0xC0U) != 0x80U)
            cells += byte >= 0xE3 ? 2 : 1;
    return cells * Picture::characterWidth;
}

layout::Size sizeOf(const Sketch::Node& node) {
    return {std::ceil(2 * padding + widthOf(node.note.empty() ? node.name : node.name + ' ' + node.note)),
            nodeHeight};
}

/// Draws from the top down.
class Painter {
public:
    void addTitle(const Diagnosis& diagnosis) {
        constexpr std::size_t mostProblems = 4;
        constexpr std::size_t longestCaption = 120;
        const auto addLine = [&](std::string_view word, Picture::Colour ink, std::string_view text,
                                 bool bold) {
            write({margin, top_ + lineHeight / 2}, std::string(word), ink, true);
            write({margin + std::max(widthOf("warning "), widthOf(std::string(word) + ' ')),
                   top_ + lineHeight / 2},
                  elided(printable(text), longestCaption), textInk, bold);
            top_ += lineHeight;
        };
        const Report& report = diagnosis.report;
        addLine(verdictWord(report), toneOf(report) == Tone::Plain ? successInk : inkOf(toneOf(report)),
                report.headline, true);
        if (report.run)
            addLine("result", mutedInk, report.run->summary, false);
        const auto& all = diagnosis.problems;
        for (std::size_t i = 0; i < std::min(all.size(), mostProblems); ++i)
            addLine(labelOf(all[i]), inkOf(toneOf(all[i])), all[i].message, false);
        if (all.size() > mostProblems)
            addLine("", textInk, "and " + std::to_string(all.size() - mostProblems) + " more", false);
    }

    void addGraph(const Sketch& sketch) {
        layout::Graph graph;
        for (const Sketch::Node& node : sketch.nodes)
            graph.nodes.push_back(sizeOf(node));
        for (const Sketch::Link& link : sketch.links)
            graph.links.push_back({link.from, link.to});
        const layout::Drawing drawing = layout::arrange(graph);
        top_ += picture_.labels.empty() ? 0 : margin;
        addLinks(sketch, drawing);
        for (std::size_t node = 0; node < sketch.nodes.size(); ++node)
            addNode(sketch.nodes[node], placed(drawing.nodes[node]), graph.nodes[node].width);
        right_ = std::max(right_, margin + drawing.size.width);
        top_ += drawing.size.height + margin;
        addLegend(sketch);
    }

    Picture finish() {
        picture_.size = {std::ceil(right_ + margin), std::ceil(top_ + margin)};
        return std::move(picture_);
    }

private:
    Point placed(Point point) const { return {margin + point.x, top_ + point.y}; }

    /// `left` is at half the text's height.
    void write(Point left, std::string text, Picture::Colour ink, bool bold = false) {
        const double width = widthOf(text);
        right_ = std::max(right_, left.x + width);
        if (!text.empty())
            picture_.labels.push_back({{left.x, left.y + baselineDrop}, width, std::move(text), ink, bold});
    }

    void addNode(const Sketch::Node& node, Point corner, double width) {
        const double middle = corner.y + nodeHeight / 2;
        const double right = corner.x + width;
        const double bottom = corner.y + nodeHeight;
        // The shape tells a missing library from a file, also without colour.
        const double cut = node.usable ? 0 : nodeHeight / 4;
        picture_.polygons.push_back({{{corner.x + cut, corner.y},
                                      {right - cut, corner.y},
                                      {right, middle},
                                      {right - cut, bottom},
                                      {corner.x + cut, bottom},
                                      {corner.x, middle}},
                                     node.fill,
                                     node.rim,
                                     !node.usable});
        write({corner.x + padding, middle}, node.name, node.ink, node.root);
        write({corner.x + padding + widthOf(node.name + ' '), middle}, node.note, node.noteInk);
    }

    void addArrow(Point tip, double direction, Tone tone) {
        const double back = tip.x - direction * arrowLength;
        picture_.polygons.push_back(
            {{tip, {back, tip.y - 3}, {back, tip.y + 3}}, strokeOf(tone), strokeOf(tone)});
    }

    /// Links share hops. Each hop is drawn once, as its worst link, and the worst hops come last.
    void addLinks(const Sketch& sketch, const layout::Drawing& drawing) {
        std::vector<Sketch::Link> worst(drawing.hops.size(), {.hard = false});
        for (std::size_t index = 0; index < sketch.links.size(); ++index)
            for (const std::size_t hop : drawing.routes[index].hops) {
                worst[hop].tone = std::max(worst[hop].tone, sketch.links[index].tone);
                worst[hop].hard = worst[hop].hard || sketch.links[index].hard;
            }
        for (const Tone tone : {Tone::Plain, Tone::Note, Tone::Warning, Tone::Error}) {
            for (std::size_t hop = 0; hop < worst.size(); ++hop)
                if (worst[hop].tone == tone)
                    addCurve(drawing.hops[hop], tone, worst[hop].hard);
            for (std::size_t index = 0; index < sketch.links.size(); ++index)
                if (const layout::Route& route = drawing.routes[index];
                    sketch.links[index].tone == tone && !route.hops.empty())
                    addArrow(placed(route.backwards ? drawing.hops[route.hops.front()].from
                                                    : drawing.hops[route.hops.back()].to),
                             route.backwards ? -1 : 1, tone);
        }
    }

    void addCurve(const layout::Hop& hop, Tone tone, bool hard) {
        const double middle = (hop.bend + hop.to.x - arrowLength) / 2;
        picture_.curves.push_back({.start = placed(hop.from),
                                   .bend = placed({hop.bend, hop.from.y}),
                                   .pullFromBend = placed({middle, hop.from.y}),
                                   .pullToEnd = placed({middle - arrowLength, hop.to.y}),
                                   .end = placed(hop.to),
                                   .ink = strokeOf(tone),
                                   .width = tone == Tone::Error ? 1.8 : 1,
                                   .dashed = !hard});
    }

    void addLegend(const Sketch& sketch) {
        std::string legend = "Bold: input · Arrow: needs";
        if (!std::ranges::all_of(sketch.links, &Sketch::Link::hard))
            legend += " · Dashed arrow: optional or loaded later";
        if (sketch.folded > 0)
            legend += " · +N: folded imports (" + countOf(sketch.folded, "library", "libraries") + ')';
        write({margin, top_ + lineHeight / 2}, legend, mutedInk);
        top_ += lineHeight;
    }

    Picture picture_;
    double top_ = margin;
    double right_ = margin;
};

} // namespace

Picture pictureOf(const Diagnosis& diagnosis, PictureStyle style) {
    Painter painter;
    if (style.titled)
        painter.addTitle(diagnosis);
    if (!diagnosis.modules.empty())
        painter.addGraph(sketchOf(diagnosis, style.unfolded));
    return painter.finish();
}

} // namespace loadlens
