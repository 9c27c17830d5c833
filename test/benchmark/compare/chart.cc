#include "test/benchmark/compare/chart.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace deployment_controller::bench {
namespace {

constexpr int kChartWidth = 800;
constexpr int kMargin = 16;
constexpr int kLegendHeight = 48;
constexpr int kRowHeight = 40;
constexpr int kBarsLeft = 300;
constexpr int kLongestBar = 340;
constexpr int kBarHeight = 14;

class Canvas {
 public:
  explicit Canvas(int height) {
    svg_ << "<svg xmlns='http://www.w3.org/2000/svg' width='" << kChartWidth << "' height='"
         << height
         << "' font-family='sans-serif' font-size='12' fill='#1f2328'>\n"
         // A page with a dark theme would otherwise show through.
         << "<rect width='100%' height='100%' fill='white'/>\n";
  }

  void Text(int x, int baseline, std::string_view text, std::string_view attributes = {}) {
    svg_ << "<text x='" << x << "' y='" << baseline << "' " << attributes << '>' << text
         << "</text>\n";
  }

  void Bar(Side side, int x, int top, int length, std::string_view label) {
    svg_ << "<rect x='" << x << "' y='" << top << "' width='" << length << "' height='"
         << kBarHeight << "' fill='" << (side == Side::kOurs ? "#1f6feb" : "#afb8c1") << "'/>\n";
    Text(x + length + 6, top + kBarHeight - 3, label);
  }

  std::string Finish() const { return svg_.str() + "</svg>\n"; }

 private:
  std::ostringstream svg_;
};

void DrawRow(Canvas& canvas, int top, const Figure& figure) {
  const int middle = top + kBarHeight + 5;
  canvas.Text(kBarsLeft - 10, middle, figure.name, "text-anchor='end'");
  canvas.Text(kChartWidth - kMargin, middle, figure.Ratio(),
              "text-anchor='end' font-weight='bold'");

  const double longest = std::max(figure.Median(Side::kUpstream), figure.Median(Side::kOurs));
  for (const Side side : {Side::kUpstream, Side::kOurs}) {
    const int length = static_cast<int>(std::ceil(kLongestBar * figure.Median(side) / longest));
    canvas.Bar(side, kBarsLeft, top, length, figure.Text(side));
    top += kBarHeight + 1;
  }
}

}  // namespace

std::string SvgChart(Figures figures) {
  std::erase_if(figures, [](const Figure& figure) { return figure.Ratio().empty(); });
  Canvas canvas(kLegendHeight + kRowHeight * static_cast<int>(figures.size()));
  canvas.Text(kMargin, kMargin + kBarHeight - 3, "Shorter is better", "font-weight='bold'");
  canvas.Bar(Side::kUpstream, kBarsLeft, kMargin, kBarHeight, "kube-controller-manager");
  canvas.Bar(Side::kOurs, kBarsLeft + 200, kMargin, kBarHeight, "deployment-controller");

  int top = kLegendHeight;
  for (const Figure& figure : figures) {
    DrawRow(canvas, top, figure);
    top += kRowHeight;
  }
  return canvas.Finish();
}

}  // namespace deployment_controller::bench
