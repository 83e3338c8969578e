from django import template

from challenge.gradebook import report_text

register = template.Library()
register.filter(report_text.format_points)
register.filter(report_text.format_signed_points)
register.filter(report_text.format_interval)
