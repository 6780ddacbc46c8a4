"""Pictures for the lessons: the panel, its controls, the plots and the style."""

from lecturelib.show.controls import LogSlider, Menu, Player, Slider
from lecturelib.show.forms import Button, progress
from lecturelib.show.panel import Panel, TrainingPanel
from lecturelib.show.picker import TablePicker
from lecturelib.show.plots import (
    plot_arrow,
    plot_classifier,
    plot_contours,
    plot_curve,
    plot_heatmap,
    plot_points,
    plot_regions,
    plot_regression,
    plot_segments,
    plot_support,
    view_3d,
)
from lecturelib.show.points import Points
from lecturelib.show.predictions import plot_confusion, plot_predictions
from lecturelib.show.predictor import Predictor
from lecturelib.show.readout import svm_numbers
from lecturelib.show.source import show_source
from lecturelib.show.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, STYLE

__all__ = [
    "BLACK",
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PURPLE",
    "SKY",
    "STYLE",
    "Button",
    "LogSlider",
    "Menu",
    "Panel",
    "Player",
    "Points",
    "Predictor",
    "Slider",
    "TablePicker",
    "TrainingPanel",
    "plot_arrow",
    "plot_classifier",
    "plot_confusion",
    "plot_contours",
    "plot_curve",
    "plot_heatmap",
    "plot_points",
    "plot_predictions",
    "plot_regions",
    "plot_regression",
    "plot_segments",
    "plot_support",
    "progress",
    "show_source",
    "svm_numbers",
    "view_3d",
]
