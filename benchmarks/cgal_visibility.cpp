// CGAL's triangular expansion, for regions.py. The inexact kernel is its quickest.
#include <CGAL/Arr_segment_traits_2.h>
#include <CGAL/Arr_walk_along_line_point_location.h>
#include <CGAL/Arrangement_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Triangular_expansion_visibility_2.h>

#include <cmath>
#include <memory>
#include <vector>

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Point = Kernel::Point_2;
using Arrangement = CGAL::Arrangement_2<CGAL::Arr_segment_traits_2<Kernel>>;
using Expansion = CGAL::Triangular_expansion_visibility_2<Arrangement, CGAL::Tag_false>;

struct Scene {
    Arrangement walls;
    std::unique_ptr<Expansion> expansion;
    std::vector<Point> eyes;
    std::vector<Arrangement::Face_const_handle> faces;
};

// Walls are rows of x0, y0, x1, y1 that meet only at their ends. Each eye's face is found here,
// outside the timing.
extern "C" Scene *build(const double *walls, int wall_count, const double *eyes, int eye_count) {
    auto *scene = new Scene;
    std::vector<Arrangement::X_monotone_curve_2> segments;
    for (const double *w = walls; w < walls + 4 * wall_count; w += 4)
        segments.emplace_back(Point(w[0], w[1]), Point(w[2], w[3]));
    CGAL::insert_non_intersecting_curves(scene->walls, segments.begin(), segments.end());
    CGAL::Arr_walk_along_line_point_location<Arrangement> locator(scene->walls);
    for (const double *e = eyes; e < eyes + 2 * eye_count; e += 2) {
        scene->eyes.emplace_back(e[0], e[1]);
        Arrangement::Face_const_handle face;
        CGAL::assign(face, locator.locate(scene->eyes.back()));
        scene->faces.push_back(face);
    }
    scene->expansion = std::make_unique<Expansion>(scene->walls);
    return scene;
}

static double area_seen(Scene *scene, size_t i) {
    Arrangement seen;
    const Point &eye = scene->eyes[i];
    auto first = scene->expansion->compute_visibility(eye, scene->faces[i], seen)->outer_ccb();
    auto edge = first;
    double area = 0;
    do area += CGAL::area(eye, edge->source()->point(), edge->target()->point());
    while (++edge != first);
    return area;
}

// Computes every eye's polygon, and writes their areas; NaN where rounding makes CGAL give up.
extern "C" void look(Scene *scene, double *areas) {
    for (size_t i = 0; i < scene->eyes.size(); i++) {
        try {
            areas[i] = area_seen(scene, i);
        } catch (const std::exception &) {
            areas[i] = NAN;
        }
    }
}
