#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <devsel/core/format.hpp>

namespace devsel::detail::bench {

struct Position {
  double x;
  double y;
};

struct Pen {
  std::string_view colour;
  double width = 2;
  bool is_dashed = false;
};

struct Font {
  int size = 12;
  std::string_view colour = "#555555";
  std::string_view anchor = "start";
  bool is_bold = false;
};

/// Draws the few shapes that a chart is made of.
class Svg {
 public:
  void line(const std::vector<Position>& path, const Pen& pen) {
    std::string points;
    for (const auto& [x, y] : path) {
      points += fmt::format("{}{:.1f},{:.1f}", points.empty() ? "" : " ", x, y);
    }
    add(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{}"{}/>)", points,
        pen.colour, pen.width, pen.is_dashed ? R"( stroke-dasharray="5 4")" : "");
  }

  /// The marker is hollow if the pen is dashed.
  void dot(Position centre, const Pen& pen) {
    add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="{}" stroke="{}" stroke-width="1.5"/>)",
        centre.x, centre.y, pen.is_dashed ? "#ffffff" : pen.colour, pen.colour);
  }

  /// `at` is on the baseline.
  void text(Position at, std::string_view words, const Font& font = {}) {
    add(R"(<text x="{:.1f}" y="{:.1f}" font-size="{}" fill="{}" text-anchor="{}"{}>{}</text>)",
        at.x, at.y, font.size, font.colour, font.anchor,
        font.is_bold ? R"( font-weight="bold")" : "", escaped(words));
  }

  /// The whole document, on white so that it can be read on a dark page.
  std::string document(double width, double height) const {
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}")"
        R"( font-family="Helvetica, Arial, sans-serif">)"
        "\n"
        R"(<rect width="100%" height="100%" fill="#ffffff"/>)"
        "\n{2}</svg>",
        width, height, body_);
  }

 private:
  template <class... Args>
  void add(fmt::format_string<const Args&...> element, const Args&... arguments) {
    body_ += fmt::format(element, arguments...) + "\n";
  }

  static std::string escaped(std::string_view words) {
    std::string result;
    for (const char byte : words) {
      switch (byte) {
        case '&': result += "&amp;"; break;
        case '<': result += "&lt;"; break;
        case '>': result += "&gt;"; break;
        // XML has no way to write most control characters.
        default: result += static_cast<unsigned char>(byte) < 0x20 ? ' ' : byte;
      }
    }
    return result;
  }

  std::string body_;
};

/// Wraps text at spaces, since SVG does not wrap text itself.
inline std::vector<std::string_view> wrapped(std::string_view text, std::size_t columns) {
  std::vector<std::string_view> lines;
  while (text.size() > columns) {
    const std::size_t space = text.rfind(' ', columns);
    if (space == std::string_view::npos) break;
    lines.push_back(text.substr(0, space));
    text.remove_prefix(space + 1);
  }
  lines.push_back(text);
  return lines;
}

}  // namespace devsel::detail::bench
